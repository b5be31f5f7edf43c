import numpy as np
import pytest
from graphs import all_pairs, assert_simple, edge_set, networks, sample_network, seeds, stub_counts, tally
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import stcm

KEEPS = ["stubs", "blocks", "degrees"]


def kept(net, keep):
    tables = stub_counts(net)
    if keep == "stubs":
        return tables.ravel()
    return np.concatenate([tables.sum(axis=2).ravel(), net.edge_table().ravel() if keep == "blocks" else []])


def admissible(net, keep):
    """Every graph on these nodes, by brute force: what is kept is a sum over the edges."""
    pairs = all_pairs(net.n, net.directed)
    alone = [kept(stcm.Network([pair], net.strata, directed=net.directed, labels=net.labels), keep) for pair in pairs]
    digest = np.random.default_rng(0).integers(2**40, size=len(alone[0]))
    sums = np.zeros(1, np.int64)
    for figures in alone:
        sums = np.concatenate([sums, sums + figures.astype(np.int64) @ digest])
    subsets = np.flatnonzero(sums == kept(net, keep).astype(np.int64) @ digest).tolist()
    return {frozenset(pair for bit, pair in enumerate(pairs) if subset >> bit & 1) for subset in subsets}


def uniformity(net, keep, graphs):
    counts = tally(stcm.null_samples(net, 25 * len(graphs) + 100, keep=keep, seed=1))
    assert set(counts) == graphs
    return stats.chisquare(list(counts.values())).pvalue


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("keep", KEEPS)
def test_tiny_graphs_are_reached_uniformly(keep, directed):
    rng, p_values = np.random.default_rng(1), []
    while len(p_values) < 15:
        n = rng.integers(4, 6) if directed else rng.integers(5, 7)
        pairs = np.array(all_pairs(n, directed))
        edges = pairs[rng.random(len(pairs)) < rng.uniform(0.2, 0.8)]
        net = stcm.Network(edges, rng.integers(rng.integers(2, 4), size=n), directed=directed)
        if 2 <= len(graphs := admissible(net, keep)) <= 60:
            p_values.append(uniformity(net, keep, graphs))
    assert min(p_values) > 0.001 / 15
    assert stats.combine_pvalues(p_values).pvalue > 0.001


@pytest.mark.parametrize(
    ("edges", "strata", "directed", "keeps", "count", "other"),
    [
        ("01 02 04 14 23 34", [0] * 5, False, KEEPS, 7, "01 02 03 14 24 34"),
        ("01 12 20", [0] * 3, True, KEEPS, 2, "10 21 02"),
        ("01 12 20", [0, 0, 1], True, KEEPS[1:], 2, "10 21 02"),
        ("01 12 20 03 13 23 34", [0, 0, 0, 0, 1], True, KEEPS[:1], 2, "10 21 02 03 13 23 34"),
        ("20 01 13", [0, 0, 1, 1], True, ["blocks"], 2, "21 10 03"),
        ("02 03 04 14 24 25", [0, 0, 1, 1, 2, 2], False, ["blocks"], 2, "02 04 05 12 24 34"),
    ],
)
def test_known_traps(edges, strata, directed, keeps, count, other):
    start, goal = ([tuple(map(int, edge)) for edge in text.split()] for text in (edges, other))
    net = stcm.Network(start, strata, directed=directed)
    for keep in keeps:
        graphs = admissible(net, keep)
        assert len(graphs) == count
        assert edge_set(goal, directed) in graphs
        assert uniformity(net, keep, graphs) > 0.001


def test_a_cycle_that_no_switch_can_turn_in_a_larger_graph():
    edges = [(0, 1), (1, 2), (2, 0)] + [(u, v) for u in range(3) for v in range(3, 60)]
    counts = tally(stcm.null_samples(stcm.Network(edges, [0] * 60, directed=True), 400, keep="degrees", seed=1))
    assert len(counts) == 2
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


@settings(max_examples=60)
@given(networks(25), st.sampled_from(KEEPS), seeds)
def test_what_is_asked_is_kept(observed, keep, seed):
    before = observed.edges.copy()
    for net in stcm.null_samples(observed, 3, keep=keep, seed=seed):
        assert_simple(net)
        assert np.array_equal(kept(net, keep), kept(observed, keep))
    assert np.array_equal(observed.edges, before)


@pytest.mark.parametrize("keep", KEEPS)
@pytest.mark.parametrize(("name", "n"), [("polymod", 50_000), ("polblogs", 793 * 11)])
def test_large_graphs_forget_their_start(name, n, keep):
    observed = stcm.load_model(name).sample(n, p=1, seed=1)
    samples = stcm.null_samples(observed, 2, keep=keep, seed=1)
    for net in samples:
        assert_simple(net)
        assert np.array_equal(kept(net, keep), kept(observed, keep))
        assert stcm.measure(net).clustering < 0.05
    assert samples.diagnostic.settled
    assert samples.diagnostic.overlap < 0.05


def test_any_number_of_threads_or_samples_gives_the_same_ones():
    net = stcm.load_model("polblogs").sample(seed=1)
    one, many = (
        [sample.edges.tobytes() for sample in stcm.null_samples(net, count, seed=3, threads=threads)]
        for count, threads in ((70, 1), (80, 5))
    )
    assert one == many[:70]
    assert len(set(many)) == 80


def test_samples_are_drawn_as_they_are_needed():
    net = stcm.Network([(0, 1), (2, 3)], list("aabb"), attributes={"id": list("wxyz")})
    assert next(stcm.null_samples(net, 10**12)).nodes.equals(net.nodes)


@pytest.mark.parametrize("name", ["polblogs", "email_eu_core"])
def test_the_default_generator_is_nearly_uniform(name):
    observed = sample_network(name)
    uniform = np.array([stcm.measure(net).triangles for net in stcm.null_samples(observed, 1000, seed=1)])
    assert np.corrcoef(uniform[1:], uniform[:-1])[0, 1] < 0.1
    matched = [stcm.measure(net).triangles for net in stcm.fit_network(observed).samples(10, seed=1)]
    assert np.mean(matched) == pytest.approx(uniform.mean(), rel=0.02)
