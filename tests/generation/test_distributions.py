"""The exact method on models of distributions."""

import igraph
import numpy as np
import pytest
from graphs import assert_simple, clustering, degrees, graphs_like, probabilities, projection, seeds, tally
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import stcm


def always(degree):
    return np.arange(degree + 1) == degree


def stub_table(net):
    table = net.edge_table()
    return table if net.directed else table + np.diag(table.diagonal())


@st.composite
def models(draw):
    """With empty strata, zero cells, gaps in the degrees and fixed degrees."""
    count, rng = draw(st.integers(1, 6)), np.random.default_rng(draw(st.integers(0, 2**32)))
    density = draw(st.sampled_from([0.1, 0.5, 1]))

    def rows(number, length):
        values = rng.random((number, length)) * (rng.random((number, length)) < density)
        values[np.arange(number), rng.integers(length, size=number)] = 1
        return values

    inward = {"in_degrees": rows(count, 12), "in_mixing": rows(count, count)} if draw(st.booleans()) else {}
    return stcm.DistributionModel(rows(1, count)[0], rows(count, 12), rows(count, count), **inward)


@settings(max_examples=500)
@given(models(), st.sampled_from([1, 2, 5, 12, 40, 300, 2000]), st.sampled_from(["degrees", "average"]), probabilities)
def test_any_model_gives_a_simple_graph_or_an_error_for_every_seed(model, n, balance, p):
    def draw(seed):
        try:
            return model.sample(n, balance=balance, p=p, seed=seed)
        except stcm.StcmError as error:
            return str(error)

    net, other = draw(1), draw(2)
    if isinstance(net, str):
        assert balance == "degrees"
        assert 'balance="average"' in net
        assert other == net
        return
    assert_simple(net)
    assert net.report.lost_stubs == 0
    assert np.abs(np.bincount(net.strata, minlength=len(model.shares)) - n * model.shares).max() < 1
    unreported = (model.mixing == 0) & ((model.in_mixing if model.directed else model.mixing).T == 0)
    assert not net.edge_table()[unreported].any()
    if net.report.changed_stubs == other.report.changed_stubs == 0:
        assert np.array_equal(net.edge_table(), other.edge_table())
        if balance == "degrees" and not model.directed:
            assert all(model.degrees[a][k] > 0 for a, k in zip(net.strata, degrees(net), strict=True))


@pytest.mark.parametrize("p", [0, 1])
def test_polymod_has_its_degrees_and_the_balanced_table(p):
    model, n = stcm.load_model("polymod"), 100_000
    net = model.sample(n, p=p, seed=1)
    assert_simple(net)
    assert net.report.changed_stubs == 0
    stubs = np.bincount(net.strata) * model.mean_degrees
    table = stubs[:, None] * model.mixing
    table = table + table.T
    for _ in range(500):
        table *= stubs / table.sum(axis=0)
        table = table.T
    assert np.abs(stub_table(net) - table).max() < 3
    for a, pmf in enumerate(model.degrees):
        seen = np.bincount(degrees(net)[net.strata == a], minlength=len(pmf))
        assert not seen[pmf == 0].any()
        assert stats.chisquare(seen[pmf > 0], seen.sum() * pmf[pmf > 0]).pvalue > 0.001


def test_no_structure_beyond_uniform_matching():
    net, rng = stcm.load_model("polymod").sample(100_000, seed=1), np.random.default_rng(1)
    stubs, matched = net.edges.ravel(), net.edges.ravel().copy()
    for a in range(5):
        matched[net.strata[stubs] == a] = rng.permutation(stubs[net.strata[stubs] == a])
    uniform = igraph.Graph(net.n, matched.reshape(-1, 2))
    assert projection(net).assortativity_degree() == pytest.approx(uniform.assortativity_degree(), abs=0.01)
    assert clustering(net) < 0.001
    # Chunks are runs of nodes, so one that kept to itself would show as a link between the two ends' numbers.
    inside = net.edges[(net.strata[net.edges] == 2).all(axis=1)]
    assert np.corrcoef(np.concatenate([inside, inside[:, ::-1]]).T)[0, 1] == pytest.approx(0, abs=0.01)


def test_clustering_rises_with_p_past_the_papers():
    model = stcm.load_model("polymod")
    nets = [model.sample(40_000, p=p, seed=1) for p in (0, 0.1, 0.5, 1)]
    values = [clustering(net) for net in nets]
    assert np.diff(values).min() > 0.02
    assert values[-1] > 0.95 * clustering(model.sample(40_000, p=1, method="paper", seed=1))
    assert nets[-1].largest_component().n > 0.98 * np.count_nonzero(degrees(nets[-1]))


def test_tiny_graphs_are_uniform():
    model = stcm.DistributionModel([2, 1], [always(2), always(1)], [[3, 1], [1, 0]])
    nets = list(model.samples(3000, 6, seed=1))
    counts = tally(nets)
    assert set(counts) == graphs_like(nets[0], lambda net: [*degrees(net), *net.edge_table().flat])
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_sizes_by_largest_remainder():
    model = stcm.DistributionModel([0.1, 0.6, 0.3], [stats.poisson(3)] * 3, np.ones((3, 3)))
    assert np.bincount(model.sample(1000, seed=1).strata).tolist() == [100, 600, 300]
    assert np.bincount(model.sample(14, seed=1).strata).tolist() == [2, 8, 4]


@pytest.mark.parametrize("n", [1000, 2 * 46_342])
def test_the_mean_degree_holds_at_any_size(n):
    net = stcm.DistributionModel([1, 1], [stats.poisson(3)] * 2, np.ones((2, 2))).sample(n, seed=1)
    assert 2 * len(net.edges) == 3 * n


@given(st.integers(30, 400), seeds, probabilities)
def test_two_strata_that_link_only_with_each_other(n, seed, p):
    model = stcm.DistributionModel([2, 1], [always(2), stats.poisson(4)], [[0, 1], [1, 0]])
    net = model.sample(n, p=p, seed=seed)
    assert not net.edge_table().diagonal().any()
    assert set(degrees(net)[net.strata == 0]) == {2}
    assert net.report.changed_stubs == 0


@given(st.integers(200, 500), seeds)
def test_degrees_stay_inside_their_support(n, seed):
    supports = [[4], [0, 10], [3, 7, 12]]
    pmfs = [np.isin(np.arange(13), support) for support in supports]
    net = stcm.DistributionModel([3, 2, 2], pmfs, [[3, 1, 1], [1, 1, 2], [0, 1, 1]]).sample(n, seed=seed)
    assert [sorted(set(degrees(net)[net.strata == a])) for a in range(3)] == supports


def test_average_keeps_the_symmetrised_matrix():
    model = stcm.DistributionModel([100, 50], [stats.poisson(3), stats.poisson(7)], [[2, 1], [3, 4]], balance="average")
    net = model.sample(30_000, seed=1)
    symmetrised = np.array([[2, 1.25], [2.5, 4]])
    assert stub_table(net) / [[20_000], [10_000]] == pytest.approx(symmetrised, abs=1e-3)
    balance = net.report.balance
    assert balance.degree_scale == pytest.approx([3.25 / 3, 6.5 / 7])
    assert balance.non_reciprocity == pytest.approx(50 / 650)
    assert balance.eigenvalue_before == pytest.approx(5)
    assert balance.eigenvalue_after == pytest.approx(np.linalg.eigvals(symmetrised).max())
    kept = model.sample(30_000, balance="degrees", seed=1)
    assert stub_table(kept).sum(axis=1).tolist() == [60_000, 70_000]
    assert kept.report.balance.degree_scale == [1, 1]


def test_a_one_sided_zero_is_averaged_and_counted():
    net = stcm.DistributionModel([1, 1], [stats.poisson(4)] * 2, [[1, 0], [1, 1]]).sample(1000, seed=1)
    assert net.edge_table()[0, 1] > 0
    assert net.report.balance.one_sided_zeros == 1


def test_a_stratum_that_reports_nothing_gains_degrees_only_by_averaging():
    model = stcm.DistributionModel([1, 1], [stats.poisson(4), [1]], [[1, 1], [0, 0]])
    assert stub_table(model.sample(2000, seed=1)).tolist() == [[4000, 0], [0, 0]]
    assert stub_table(model.sample(2000, balance="average", seed=1)).tolist() == [[2000, 1000], [1000, 0]]


def test_impossible_degrees_name_the_strata_and_the_way_out():
    pmfs = [stats.poisson(6), stats.poisson(2), stats.poisson(3)]
    model = stcm.DistributionModel([1, 1, 1], pmfs, [[0, 1, 0], [1, 0, 0], [0, 0, 1]], labels=["men", "women", "rest"])
    with pytest.raises(stcm.StcmError, match=r"strata 'men' link only with 'women'.*balance=\"average\""):
        model.sample(900)
    assert stub_table(model.sample(900, balance="average", seed=1)).sum(axis=1).tolist() == [1200, 1200, 900]


def test_a_cell_that_must_vanish():
    model = stcm.DistributionModel([1, 1], [stats.poisson(4)] * 2, [[1, 1], [1, 0]])
    assert np.abs(stub_table(model.sample(100_000, seed=1)) - [[0, 200_000], [200_000, 0]]).max() <= 2


def test_directed_margins_are_scaled_to_their_average():
    out, into = [stats.poisson(2), stats.poisson(6)], [stats.poisson(9), stats.poisson(3)]
    model = stcm.DistributionModel([1, 1], out, [[3, 1], [1, 1]], in_degrees=into, in_mixing=[[1, 1], [1, 4]])
    net = model.sample(20_000, p=0.5, seed=1)
    assert_simple(net)
    assert net.edge_table().sum(axis=1).tolist() == [25_000, 75_000]
    assert net.edge_table().sum(axis=0).tolist() == [75_000, 25_000]
    assert net.report.balance.degree_scale == [1.25, 1.25]
    assert net.report.balance.in_degree_scale == pytest.approx([5 / 6] * 2)


def test_many_small_cells_keep_their_sum():
    count = 300
    net = stcm.DistributionModel(np.ones(count), [always(6)] * count, np.ones((count, count))).sample(3000, seed=1)
    assert set(degrees(net)) == {6}
    assert net.edge_table().max() == 1
    assert net.edge_table().reshape(3, 100, 3, 100).sum(axis=(1, 3)) == pytest.approx(np.full((3, 3), 2000), rel=0.1)


@pytest.mark.parametrize(
    ("n", "degree", "edges", "changed"), [(5, 3, 7, 1), (4, 9, 6, 24), (1, 2, 0, 2), (60, 59, 1770, 0)]
)
def test_tiny_sizes_change_as_little_as_they_can(n, degree, edges, changed):
    for net in stcm.DistributionModel([1], [always(degree)], [[1]]).samples(5, n, seed=1):
        assert_simple(net)
        assert (len(net.edges), net.report.changed_stubs) == (edges, changed)


def test_a_power_law():
    net = stcm.DistributionModel([1], [stats.zipf(2.5)], [[1]]).sample(20_000, seed=1)
    assert_simple(net)
    assert net.report.changed_stubs == 0
    assert np.bincount(degrees(net))[1:4] / net.n == pytest.approx(stats.zipf(2.5).pmf([1, 2, 3]), abs=0.02)


def test_a_hub():
    model = stcm.DistributionModel([49_999, 1], [stats.poisson(5), always(20_000)], [[23, 2], [1, 0]])
    net = model.sample(50_000, p=0.5, seed=1)
    assert_simple(net)
    assert (degrees(net)[-1], net.report.changed_stubs) == (20_000, 0)
