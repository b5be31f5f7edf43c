"""Each baseline against its own mathematics, or against a peer."""

import gc
import random
from collections import Counter

import igraph
import numpy as np
import psutil
import pytest
from graphs import assert_simple, clustering, degrees, edge_set, networks, sequence_model
from hypothesis import assume, given, settings
from scipy import stats

import stcm
from stcm.baselines import blocks, configuration
from stcm.baselines.job import Job
from stcm.baselines.multipliers import fit_multipliers

both_ways = pytest.mark.parametrize("directed", [False, True])
STRATA = [0, 0, 0, 1, 1, 1, 1]
EDGES = [(0, 1), (0, 2), (1, 2), (3, 0), (0, 4), (5, 0), (3, 4), (4, 5), (6, 3), (6, 1)]


def small(directed):
    return stcm.Network(EDGES, STRATA, directed=directed)


def adjacency(edges, n, directed):
    """With an undirected self-loop counted twice."""
    counts = np.bincount(edges[:, 0] * n + edges[:, 1], minlength=n * n).reshape(n, n)
    return counts if directed else counts + counts.T


def parts(net):
    """The adjacency matrix, each pair's product of degrees, and the sum of a matrix over each pair's block."""
    links, member = adjacency(net.edges, net.n, net.directed), np.eye(len(net.labels))[net.strata]
    return links, np.outer(links.sum(1), links.sum(0)), lambda cells: member @ member.T @ cells @ member @ member.T


def multigraphs(fit, net, count):
    draw, rng = fit(Job(net, threads=1)), np.random.default_rng(0)
    return np.array([adjacency(draw(rng), net.n, net.directed) for _ in range(count)])


def ensemble(name, net, count, copies=1):
    draw = stcm.BASELINES[name].fit(Job(net, copies)).draw
    return [draw(seed) for seed in range(count)]


def assert_mean(samples, expected):
    error = np.std(samples, axis=0) / np.sqrt(len(samples))
    assert (np.abs(np.mean(samples, axis=0) - expected) <= 4.5 * error + 2 / len(samples)).all()


def assert_same_distribution(ours, theirs):
    tallies = Counter(ours), Counter(theirs)
    common = [value for value, count in (tallies[0] + tallies[1]).items() if count >= 20]
    assert len(common) > 3
    assert stats.chi2_contingency([[tally[value] for value in common] for tally in tallies]).pvalue > 1e-3


@both_ways
def test_dcsbm_has_independent_poisson_counts(directed):
    links, products, over_block = parts(small(directed))
    rate = products / over_block(products) * over_block(links)
    drawn = multigraphs(blocks.dcsbm, small(directed), 4000)
    assert_mean(drawn, rate)
    assert_mean(drawn == 0, np.exp(-rate / (1 if directed else 1 + np.eye(7))))
    assert drawn.sum(axis=(1, 2)).var() == pytest.approx(10 if directed else 40, rel=0.1)


def test_wallenius_matches_scipy():
    rng, balls, weights = np.random.default_rng(0), np.array([12, 20]), np.array([3.0, 1.0])
    ours = [blocks.wallenius(balls, weights, 15, rng)[0] for _ in range(3000)]
    assert_same_distribution(ours, stats.nchypergeom_wallenius(32, 12, 15, 3).rvs(3000, random_state=rng))


def test_wallenius_at_the_extremes():
    rng, balls = np.random.default_rng(0), np.array([10**17, 3 * 10**16, 5, 0])
    taken = blocks.wallenius(balls, np.array([1e-10, 1e-9, 0, 1]), 4 * 10**7, rng)
    assert taken.sum() == 4 * 10**7
    assert taken == pytest.approx([1e7, 3e7, 0, 0], rel=0.002)
    assert blocks.wallenius(np.array([1, 7]), np.array([30, 1e-3]), 8, rng).tolist() == [1, 7]


@both_ways
def test_ghypeg_matches_an_urn_emptied_ball_by_ball(directed):
    net = stcm.Network([(0, 1), (2, 1), (2, 3)], [0, 0, 1, 1], directed=directed)
    links, products, over_block = parts(net)
    share = over_block(links) / (1 if directed else 2) / over_block(products)
    rng, theirs = np.random.default_rng(1), []
    for _ in range(2500):
        left, cells = products.ravel().copy(), []
        for _ in net.edges:
            weight = left * -np.log1p(-share.ravel())
            cells.append(rng.choice(16, p=weight / weight.sum()))
            left[cells[-1]] -= 1
        theirs.append(adjacency(np.column_stack(np.divmod(cells, 4)), 4, directed))
    ours = multigraphs(blocks.ghypeg, net, 2500)
    assert (ours.sum(axis=(1, 2)) == links.sum()).all()
    assert (ours <= products * (1 if directed else 2)).all()
    assert_same_distribution((counts.tobytes() for counts in ours), (counts.tobytes() for counts in theirs))


def test_ghypeg_keeps_each_block_on_average():
    blogs = stcm.load_model("polblogs")
    job, rng = Job(blogs), np.random.default_rng(0)
    draw = blocks.ghypeg(job)
    assert_mean([adjacency(blogs.strata[draw(rng)], 2, True) for _ in range(100)], job.table)


@both_ways
def test_sbm_links_each_pair_with_its_blocks_density(directed):
    links, _, over_block = parts(small(directed))
    pairs = 1 - np.eye(7)
    density = pairs * over_block(links) / over_block(pairs)
    drawn = multigraphs(blocks.sbm, small(directed), 3000)
    assert drawn.max() == 1
    assert_mean(drawn, density)
    variance = (density * (1 - density)).sum() * (1 if directed else 2)
    assert drawn.sum(axis=(1, 2)).var() == pytest.approx(variance, rel=0.1)


@both_ways
def test_cm_matches_stubs_uniformly(directed):
    links, products, _ = parts(small(directed))
    drawn = multigraphs(configuration.cm, small(directed), 1500)
    assert (drawn.sum(axis=1) == links.sum(axis=0)).all()
    assert (drawn.sum(axis=2) == links.sum(axis=1)).all()
    assert_mean(drawn, products / 10 if directed else (products - np.diag(links.sum(axis=0))) / 19)


@both_ways
@pytest.mark.parametrize("name", ["er", "chung-lu"])
def test_chance_of_each_pair(name, directed):
    links, products, _ = parts(small(directed))
    chance = links.sum() / 42 if name == "er" else np.minimum(1, products / links.sum())
    drawn = [adjacency(net.edges, 7, directed) for net in ensemble(name, small(directed), 1000)]
    assert_mean(drawn, chance * (1 - np.eye(7)))


@both_ways
def test_soft_cm_keeps_each_degree_on_average(directed):
    links = parts(small(directed))[0]
    drawn = np.array([adjacency(net.edges, 7, directed) for net in ensemble("soft-cm", small(directed), 2000)])
    assert_mean(drawn.sum(axis=1), links.sum(axis=0))
    assert_mean(drawn.sum(axis=2), links.sum(axis=1))


def test_soft_cm_multipliers_solve_their_equations_with_hubs():
    wanted = Job(stcm.load_model("polblogs")).degrees
    odds = np.outer(*fit_multipliers(wanted)) * (1 - np.eye(793))
    chance = odds / (1 + odds)
    assert np.array([chance.sum(axis=1), chance.sum(axis=0)]) == pytest.approx(wanted, rel=1e-4)


def test_ba_has_the_edges_and_the_degree_law():
    ring = stcm.Network([(v, (v + step) % 100) for v in range(100) for step in (1, 2, 3)], np.arange(100) // 50)
    net = stcm.BASELINES["ba"](ring, 300, seed=1)
    k = np.arange(3, 9)
    assert len(net.edges) == 90_000
    assert np.bincount(degrees(net))[k] / net.n == pytest.approx(24 / (k * (k + 1) * (k + 2)), abs=0.008)
    assert degrees(net)[:100].mean() < 12  # the first nodes are not the oldest


@both_ways
def test_ws_has_the_clustering_and_the_nearest_degree(directed):
    edges = stcm.load_model("polymod").sample(3000, clustering=0.3, seed=1).edges
    net = stcm.BASELINES["ws"](stcm.Network(edges, [0] * 3000, directed=directed), 2, seed=1)
    assert len(net.edges) == 6000 * round(len(edges) / 3000)
    assert clustering(net) == pytest.approx(0.3, abs=0.02)


def test_the_published_procedure_gets_the_nearest_p():
    blogs = stcm.load_model("polblogs")
    assert clustering(stcm.BASELINES["stcm-paper"](blogs, 2, seed=1)) == pytest.approx(0.39, abs=0.02)


@settings(max_examples=60)
@given(networks(max_nodes=15))
def test_any_graph_gives_simple_copies(net):
    assume(len(net.edges))
    for name in ("cm", "dcsbm", "ghypeg", "sbm"):
        made = stcm.BASELINES[name](net, 2, seed=1)
        assert_simple(made)
        assert made.strata.tolist() == 2 * net.strata.tolist()
        assert np.array_equal(made.edges, stcm.BASELINES[name](sequence_model(net), 2, seed=1).edges)
        if name in ("cm", "ghypeg"):
            assert len(made.edges) == round(2 * len(net.edges) * (1 - made.report.lost_stubs))


@both_ways
def test_complete_graphs_come_back(directed):
    net = stcm.Network(np.argwhere(1 - np.eye(6)), [0, 0, 0, 1, 1, 2], directed=directed)
    for name in ("sbm", "er", "soft-cm"):
        assert edge_set(stcm.BASELINES[name](net, seed=1).edges, directed) == edge_set(net.edges, directed)


@pytest.mark.parametrize("name", ["er", "ghypeg"])
def test_a_seed_decides_and_no_global_state_moves(name):
    users = random.Random(3)
    igraph.set_random_number_generator(users)
    try:
        before = users.getstate(), random.getstate()
        draw = stcm.BASELINES[name].fit(Job(small(False), 9)).draw
        assert edge_set(draw(1).edges, False) == edge_set(draw(1).edges, False) != edge_set(draw(2).edges, False)
        assert (users.getstate(), random.getstate()) == before
        igraph.Graph.Erdos_Renyi(9, 0.5)
        assert users.getstate() != before[0]
    finally:
        igraph.set_random_number_generator(random)


def test_igraphs_process_ends_with_its_model():
    gc.collect()
    before = psutil.Process().children()
    stcm.BASELINES["er"](small(False))
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("observed", "copies", "message"),
    [
        (stcm.Network([], [0, 0]), 1, "no edges"),
        (small(False), 0, "copies"),
        (small(False), 10**9, "memory"),
        ("edges.csv", 1, "read_network"),
        (stcm.SequenceModel([0, 1], [[0, 1], [0, 0]]), 1, "No simple graph"),
    ],
)
def test_bad_input(observed, copies, message):
    with pytest.raises(stcm.StcmError, match=message):
        stcm.BASELINES["dcsbm"](observed, copies)
