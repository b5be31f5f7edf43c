"""The exact method on models that fix every node's stubs."""

import igraph
import numpy as np
import pytest
from graphs import (
    assert_simple,
    clustering,
    degrees,
    graphs_like,
    networks,
    probabilities,
    sample_network,
    seeds,
    sequence_model,
    stub_counts,
    tally,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import stcm


def assert_exact(observed, copies=1, **options):
    net = sequence_model(observed).sample(copies=copies, **options)
    assert_simple(net)
    assert np.array_equal(net.strata, np.tile(observed.strata, copies))
    assert np.array_equal(stub_counts(net), np.tile(stub_counts(observed), (1, copies, 1)))
    assert net.report.lost_stubs == net.report.changed_stubs == 0
    return net


@settings(max_examples=400)
@given(networks(), st.integers(1, 3), probabilities, seeds)
def test_every_count_is_kept(observed, copies, p, seed):
    assert_exact(observed, copies, p=p, seed=seed)


@pytest.mark.parametrize("p", [0, 0.5, 1])
@pytest.mark.parametrize("name", ["polblogs", "email_eu_core", "football"])
def test_dense_real_networks(name, p):
    observed = sample_network(name)
    for seed in range(3):
        assert_exact(observed, p=p, seed=seed)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("p", [0, 1])
def test_a_sequence_with_only_one_graph(directed, p):
    total = np.add.outer(np.arange(150), np.arange(150))
    assert_exact(stcm.Network(np.argwhere(total >= 150), np.arange(150) % 2, directed=directed), p=p, seed=1)


def test_a_hub_that_meets_everyone():
    rng, n = np.random.default_rng(1), 30_000
    edges = np.concatenate([rng.integers(n, size=(3 * n, 2)), np.column_stack([np.zeros(n, int), np.arange(n)])])
    assert_exact(stcm.Network(edges, rng.integers(2, size=n)), seed=1)


@pytest.mark.parametrize("p", [0, 1])
def test_many_copies_span_several_tasks(p):
    model = stcm.load_model("polblogs")
    net = model.sample(copies=50, p=p, seed=1)
    assert_simple(net)
    assert np.array_equal(stub_counts(net), np.tile([model.stubs.toarray(), model.in_stubs.toarray()], (1, 50, 1)))
    source, target = (net.edges // model.n).T
    assert np.mean(source == target) == pytest.approx(1 / 50, rel=0.1)
    assert (clustering(net) > 0.3) == (p == 1)


@pytest.mark.parametrize(
    ("edges", "strata", "directed"),
    [
        ([(0, 1), (0, 2), (0, 4), (1, 4), (2, 3), (3, 4)], [0] * 5, False),
        ([(0, 1), (0, 3), (1, 4), (2, 5), (3, 4), (0, 4)], [0, 0, 0, 1, 1, 1], False),
        ([(0, 1), (1, 2), (2, 0)], [0] * 3, True),
        ([(0, 1), (0, 2), (1, 2), (3, 0), (2, 3)], [0] * 4, True),
    ],
)
def test_tiny_graphs_are_uniform(edges, strata, directed):
    observed = stcm.Network(edges, strata, directed=directed)
    counts = tally(sequence_model(observed).samples(1500, seed=1))
    assert set(counts) == graphs_like(observed, stub_counts)
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_degrees_that_trap_greedy_matching():
    for net in stcm.SequenceModel([0] * 5, [[3], [2], [1], [2], [2]]).samples(200, seed=1):
        assert_simple(net)
        assert degrees(net).tolist() == [3, 2, 1, 2, 2]


@settings(max_examples=300)
@given(st.data(), st.integers(2, 7), st.booleans(), probabilities)
def test_an_error_exactly_where_no_graph_exists(data, n, directed, p):
    out = data.draw(st.lists(st.integers(0, n - 1), min_size=n, max_size=n))
    into = data.draw(st.permutations(out)) if directed else None
    model = stcm.SequenceModel([0] * n, np.c_[out], in_stubs=into and np.c_[into], labels=["all"])
    if igraph.is_graphical(out, into):
        assert stub_counts(model.sample(p=p, seed=1))[0].ravel().tolist() == out
    else:
        with pytest.raises(stcm.StcmError, match=r"No simple graph.*'all'"):
            model.sample(p=p, seed=1)


def test_too_many_stubs_for_a_stratum():
    stubs = [[0, 15]] + [[2, 0]] * 5 + [[1, 0]] * 5
    model = stcm.SequenceModel(["hub"] + ["leaf"] * 10, stubs, ids=list("abcdefghijk"))
    with pytest.raises(stcm.StcmError, match=r"node a has 15 stubs towards stratum 'leaf'.* only 10"):
        model.sample()


def test_sides_of_a_block_that_disagree():
    with pytest.raises(stcm.StcmError, match="'a' has 2 stubs towards stratum 'b', which has 1"):
        stcm.SequenceModel(list("aab"), [[0, 1], [0, 1], [1, 0]]).sample()


@settings(max_examples=300)
@given(networks(), st.integers(1, 130), probabilities, seeds)
def test_part_of_a_copy_reports_what_it_changes(observed, n, p, seed):
    net = sequence_model(observed).sample(n, p=p, seed=seed)
    copied = net.nodes["copy_of"].to_numpy()
    whole = n - n % observed.n
    assert_simple(net)
    assert np.array_equal(copied[:whole], np.arange(whole) % observed.n)
    assert len(set(copied[whole:])) == n - whole
    assert np.array_equal(net.strata, observed.strata[copied])
    quotas = np.bincount(observed.strata, minlength=5) * n / observed.n
    assert np.abs(np.bincount(net.strata, minlength=5) - quotas).max() < 1
    assert np.abs(stub_counts(net) - stub_counts(observed)[:, copied]).sum() == net.report.changed_stubs
    assert net.report.lost_stubs == 0


def test_part_of_a_copy_changes_only_the_blocks_imbalance():
    model = stcm.load_model("polblogs")
    net = model.sample(2000, seed=1)
    wanted = np.array([model.stubs.toarray(), model.in_stubs.toarray()])[:, net.nodes["copy_of"].to_numpy()]
    sent, taken = (np.eye(2)[net.strata].T @ table for table in wanted)
    assert net.report.changed_stubs == np.abs(sent - taken.T).sum() > 0
    assert np.array_equal(stub_counts(net)[:, : 2 * model.n], wanted[:, : 2 * model.n])


def test_sparse_tables_and_many_strata():
    rng = np.random.default_rng(1)
    observed = stcm.Network(rng.integers(3000, size=(9000, 2)), rng.integers(400, size=3000))
    model = stcm.SequenceModel(observed.strata, sparse.coo_matrix(stub_counts(observed)[0]))
    assert np.array_equal(stub_counts(model.sample(p=1, seed=1)), stub_counts(observed))
