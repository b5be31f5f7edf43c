import igraph
import numpy as np
import pytest
from graphs import projection

import stcm
from stcm.analysis import distances

POLYMOD = stcm.load_model("polymod")


def contacts(n):
    return projection(POLYMOD.sample(n, p=0.5, seed=1))


def with_tail(graph, length):
    joined = graph + igraph.Graph.Ring(length, circular=False)
    joined.add_edge(int(np.argmax(graph.degree())), graph.vcount())
    return joined


SHAPES = {
    "contacts": lambda: contacts(1200),
    "grid": lambda: igraph.Graph.Lattice([25, 30], circular=False),
    "path": lambda: igraph.Graph.Ring(300, circular=False),
    "star": lambda: igraph.Graph.Star(500),
    "long tail": lambda: with_tail(contacts(1200), 12),
    "many parts": lambda: contacts(700) + igraph.Graph.Full(200) + igraph.Graph.Ring(5) * 100 + 300,
}


def as_network(graph):
    return stcm.Network(graph.get_edgelist(), [0] * graph.vcount())


@pytest.mark.parametrize("shape", SHAPES)
def test_exact_distances_agree_with_igraph(shape):
    graph = SHAPES[shape]()
    m = stcm.measure(as_network(graph))
    assert not m.distances_estimated
    assert m.mean_distance_interval == pytest.approx([graph.average_path_length()] * 2, rel=1e-12)
    assert m.diameter_bounds == (graph.diameter(),) * 2


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_the_mean_and_bounds_always_hold(shape, monkeypatch):
    monkeypatch.setattr(distances, "_SAMPLED_PAIRS", 0)  # as few sources as the largest networks get
    graph = SHAPES[shape]()
    net, mean, diameter = as_network(graph), graph.average_path_length(), graph.diameter()
    estimates = [stcm.measure(net, exact=False, seed=seed, threads=1) for seed in range(100)]
    assert all(m.distances_estimated for m in estimates)
    assert all(m.diameter == diameter <= m.diameter_bounds[1] for m in estimates)
    assert np.mean([m.mean_distance for m in estimates]) == pytest.approx(mean, rel=0.02)
    if shape != "star":  # a sample of its leaves has no spread
        assert sum(low <= mean <= high for low, high in (m.mean_distance_interval for m in estimates)) >= 88


def test_a_search_resumes_where_a_call_stopped():
    n, reach = 3000, 900  # so many links that one search takes several calls
    net = stcm.Network(np.argwhere(np.triu(np.tri(n, k=reach), 1)), [0] * n)
    gaps = np.arange(1, n)
    m = stcm.measure(net)
    assert m.mean_distance == pytest.approx(np.average(np.ceil(gaps / reach), weights=n - gaps), rel=1e-12)
    assert m.diameter == 4


def test_a_large_network_is_estimated_alike_on_any_number_of_threads():
    net = POLYMOD.sample(150_000, p=0.5, seed=1)
    one, three = (stcm.measure(net, threads=threads).to_dict() for threads in (1, 3))
    assert one == three
    assert one["distances_estimated"]
    low, high = one["mean_distance_interval"]
    assert low < one["mean_distance"] < high < 1.03 * low
    assert "estimated" in str(stcm.measure(net))


def test_exact_overrides_the_size_limit(monkeypatch):
    monkeypatch.setattr(distances, "EXACT_UP_TO", 200)
    net = as_network(contacts(300))
    assert stcm.measure(net).distances_estimated
    assert not stcm.measure(net, exact=True).distances_estimated
