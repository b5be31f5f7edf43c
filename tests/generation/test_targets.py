"""Clustering as a target. igraph measures every figure here."""

import re

import igraph
import networkx
import numpy as np
import pytest
from graphs import assert_simple, clustering, degrees, networks, projection, sample_network, seeds, stub_counts
from hypothesis import given, settings
from hypothesis import strategies as st
from shared_data import shared

import stcm

POLYMOD = stcm.load_model("polymod")
DIRECTED = stcm.DistributionModel(
    POLYMOD.shares, POLYMOD.degrees, POLYMOD.mixing, in_degrees=POLYMOD.degrees, in_mixing=POLYMOD.mixing
)


def by_degree_class(graph):
    """The nodes and their mean local clustering in the classes 1, 2–3, 4–7, …"""
    classes = [degree.bit_length() for degree in graph.degree()]
    nodes = np.bincount(classes, minlength=16)[1:]
    return nodes, np.bincount(classes, graph.transitivity_local_undirected(mode="zero"), 16)[1:] / np.maximum(nodes, 1)


def mean_distance(graph):
    distances = np.array(graph.distances(range(0, graph.vcount(), graph.vcount() // 30)))
    return distances[np.isfinite(distances) & (distances > 0)].mean()


@pytest.mark.parametrize("model", [POLYMOD, DIRECTED, stcm.load_model("polblogs")], ids=repr)
@pytest.mark.parametrize(("n", "tolerance"), [(1000, 0.015), (20_000, 0.005)])
@pytest.mark.parametrize(("figure", "value"), [("clustering", 0.3), ("transitivity", 0.2)])
def test_a_number_is_met_and_reported(model, n, tolerance, figure, value):
    net = model.sample(n, **{figure: value}, seed=1)
    assert_simple(net)
    measured = clustering(net) if figure == "clustering" else projection(net).transitivity_undirected()
    assert measured == pytest.approx(value, abs=tolerance)
    assert net.report.targets == {figure: {"target": value, "measured": pytest.approx(measured, abs=1e-6)}}
    assert np.array_equal(net.edge_table(), model.sample(n, seed=1).edge_table())


def test_less_clustering_than_chance_gives():
    assert clustering(POLYMOD.sample(1000, seed=1)) > 0.025
    assert clustering(POLYMOD.sample(1000, clustering=0, seed=1)) < 0.002


@pytest.mark.parametrize(
    ("limits", "value"), [([0, 20, 30, 50, 70], 0.5), (range(0, 80, 5), 0.5), (range(80), 0.35)], ids=["5", "16", "80"]
)
def test_the_range_on_polymod(limits, value):
    population = shared("reference/polymod-countries-population.csv")
    model = stcm.fit_survey(stcm.read_survey(shared("data/polymod")), list(limits), population=population)
    net = model.sample(20_000, clustering=value, seed=1)
    assert clustering(net) == pytest.approx(value, abs=0.005)
    assert abs(projection(net).assortativity_degree()) < 0.25
    assert net.largest_component().n >= 0.98 * np.count_nonzero(degrees(net))


def assert_like(observed, net, profile_limit):
    seen, made = projection(observed), projection(net)
    (nodes, wanted), (_, got) = by_degree_class(seen), by_degree_class(made)
    assert np.average(np.abs(got - wanted), weights=nodes) / np.average(wanted, weights=nodes) <= profile_limit
    assert made.transitivity_undirected() == pytest.approx(seen.transitivity_undirected(), rel=0.1)
    assert made.assortativity_degree() == pytest.approx(seen.assortativity_degree(), abs=0.05)
    if net.directed:
        seen, made = observed.to_igraph(), net.to_igraph()
        assert made.assortativity_degree() == pytest.approx(seen.assortativity_degree(), abs=0.05)
        assert made.reciprocity() == pytest.approx(seen.reciprocity(), abs=0.02)


@pytest.mark.parametrize(
    "name", ["polblogs", "email_eu_core", "football", "lastfm_asia", "sociopatterns_primaryschool"]
)
def test_observed_networks(name):
    observed = sample_network(name)
    model = stcm.fit_network(observed)
    for copies, limit in (1, 0.02), (10, 0.05):
        net = model.sample(copies=copies, clustering="observed", seed=1)
        assert_simple(net)
        assert np.array_equal(stub_counts(net), np.tile(stub_counts(observed), (1, copies, 1)))
        assert_like(observed, net, limit)
    assert mean_distance(projection(net)) <= 1.5 * mean_distance(projection(model.sample(copies=10, seed=1)))
    assert net.largest_component().n > 9.5 * observed.largest_component().n


@pytest.mark.parametrize(
    "graph",
    [
        networkx.powerlaw_cluster_graph(1500, 4, 0.8, seed=1),
        networkx.random_geometric_graph(1500, 0.05, seed=1),
        networkx.watts_strogatz_graph(1500, 10, 0.1, seed=1),
    ],
    ids=["hubs", "assortative", "lattice"],
)
def test_other_kinds_of_network_at_any_size(graph):
    observed = stcm.read_network(graph)
    for n, limit in (1500, 0.02), (4000, 0.05):
        assert_like(observed, stcm.fit_network(observed).sample(n, clustering="observed", seed=1), limit)


def test_observed_figures_survive_saving_and_pooling(tmp_path):
    observed = stcm.read_network(networkx.powerlaw_cluster_graph(1500, 4, 0.5, seed=2))
    stcm.fit_network(observed).to_distribution().save(tmp_path / "model.json")
    assert_like(observed, stcm.load_model(tmp_path / "model.json").sample(6000, clustering="observed", seed=1), 0.05)


def test_a_given_profile_is_met_and_interpolated():
    net = POLYMOD.sample(20_000, clustering={4: 0.6, 16: 0.2}, seed=1)
    local = np.array(projection(net).transitivity_local_undirected(mode="zero"))
    for low, high, value in (2, 4, 0.6), (8, 8, 0.4), (16, 99, 0.2):
        assert local[(degrees(net) >= low) & (degrees(net) <= high)].mean() == pytest.approx(value, abs=0.03)
    assert np.array_equal(POLYMOD.sample(**net.report.options, seed=1).edges, net.edges)


@pytest.mark.parametrize(("name", "n", "value"), [("polymod", 5000, 0.95), ("polblogs", 793, 0.01)])
def test_out_of_reach_gives_a_nearest_value_that_is_in_reach(name, n, value):
    model = stcm.load_model(name)
    with pytest.raises(stcm.StcmError, match=f"nearest clustering to {value}") as error:
        model.sample(n, clustering=value, seed=1)
    nearest = float(re.search(r"reached is (\d\.\d+)", str(error.value))[1])
    assert abs(nearest - value) < 0.35
    assert clustering(model.sample(n, clustering=nearest, seed=1)) == pytest.approx(nearest, abs=0.015)


def test_a_profile_out_of_reach_is_refused_on_a_small_network():
    two_sides = stcm.DistributionModel([1, 1], [[0, 0, 0, 1]] * 2, [[0, 1], [1, 0]])
    with pytest.raises(stcm.StcmError, match=r"on 10,000 nodes.*off by 100.0%, with a mean of 0.000 for 0.500"):
        two_sides.sample(200_000, clustering={3: 0.5})


@settings(max_examples=60)
@given(networks(25), st.sampled_from([1, 1.5, 3]), st.sampled_from(["observed", 0.4, {3: 0.5}]), seeds)
def test_any_network_keeps_its_stubs_or_gets_the_error(observed, copies, target, seed):
    try:
        net = stcm.fit_network(observed).sample(int(copies * observed.n), clustering=target, seed=seed)
    except stcm.StcmError as error:
        net = str(error)
    if isinstance(net, str):
        assert "out of reach" in net
        return
    assert_simple(net)
    copied = stub_counts(observed)[:, net.nodes["copy_of"].to_numpy()]
    assert np.abs(stub_counts(net) - copied).sum() == net.report.changed_stubs
    assert net.report.targets["clustering"]["measured"] == pytest.approx(clustering(net), abs=1e-6)


@given(networks())
def test_recorded_figures_agree_with_igraph(net):
    observed, graph = stcm.fit_network(net).observed, projection(net)
    assert np.average(observed.clustering, weights=observed.nodes) == pytest.approx(clustering(net), abs=1e-8)
    assert observed.transitivity == pytest.approx(graph.transitivity_undirected("zero"), abs=1e-8)
    if len({degree for degree in graph.degree() if degree}) > 1:
        assert observed.assortativity == pytest.approx(graph.assortativity_degree(), abs=1e-8)
    if net.directed and len(net.edges):
        assert observed.reciprocity == pytest.approx(igraph.Graph(net.edges, directed=True).reciprocity(), abs=1e-8)
