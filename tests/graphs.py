"""Plain ways to look at graphs, and Hypothesis strategies that make them."""

from collections import Counter
from itertools import combinations, permutations

import igraph
import numpy as np
from hypothesis import strategies as st
from shared_data import shared

import stcm


def edge_set(edges, directed):
    return frozenset(tuple(edge if directed else sorted(edge)) for edge in np.asarray(edges).tolist())


def assert_simple(net):
    ends = (net.edges if net.directed else np.sort(net.edges, axis=1)).astype(np.int64)
    assert (ends[:, 0] != ends[:, 1]).all()
    assert np.diff(np.sort(ends[:, 0] * net.n + ends[:, 1])).all()


def projection(net):
    return igraph.Graph(net.n, zip(*net.edges.T.tolist(), strict=True)).simplify()


def clustering(net):
    return projection(net).transitivity_avglocal_undirected("zero")


def degrees(net):
    return np.bincount(net.edges.ravel(), minlength=net.n)


def stub_counts(net):
    """Each node's neighbours in each stratum: one table, or one for each direction."""
    tables = np.zeros((1 + net.directed, net.n, len(net.labels)), int)
    source, target = net.edges.T
    np.add.at(tables[0], (source, net.strata[target]), 1)
    np.add.at(tables[-1], (target, net.strata[source]), 1)
    return tables


def sequence_model(net):
    tables = stub_counts(net)
    return stcm.SequenceModel(net.strata, tables[0], in_stubs=tables[1] if net.directed else None, labels=net.labels)


def all_pairs(n, directed):
    return list((permutations if directed else combinations)(range(n), 2))


def graphs_like(net, summary):
    """Every simple graph on these nodes with as many edges and the same summary."""
    candidates = combinations(all_pairs(net.n, net.directed), len(net.edges))
    others = (stcm.Network(edges, net.strata, directed=net.directed, labels=net.labels) for edges in candidates)
    return {edge_set(other.edges, net.directed) for other in others if np.array_equal(summary(other), summary(net))}


def tally(networks):
    return Counter(edge_set(net.edges, net.directed) for net in networks)


@st.composite
def networks(draw, max_nodes=40):
    """From empty to complete, with even or very uneven degrees."""
    n, count, directed = draw(st.integers(1, max_nodes)), draw(st.integers(1, 5)), draw(st.booleans())
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    weight = rng.random(n) ** draw(st.sampled_from([0, 1, 4]))
    chance = draw(st.sampled_from([0.05, 0.3, 0.9, 1, 30])) * np.outer(weight, weight)
    linked = (rng.random((n, n)) < chance) | (draw(st.booleans()) & (np.add.outer(weight, weight) > 1.2))
    edges = np.argwhere(linked if directed else np.triu(linked))
    return stcm.Network(edges, rng.integers(count, size=n), directed=directed, labels=range(count))


probabilities = st.sampled_from([0, 0.3, 1])
seeds = st.integers(0, 2**40)


def sample_network(name):
    """One of the public networks, with its strata."""
    folder = shared(f"data/{name}")
    if name in ("polblogs", "football"):
        return stcm.read_network(folder / f"{name}.gml", strata="value")
    if name == "email_eu_core":
        edges, nodes = (np.loadtxt(folder / f"email-Eu-core{part}.txt", int) for part in ("", "-department-labels"))
        return stcm.Network(edges, nodes[:, 1], directed=True)
    if name == "lastfm_asia":
        return stcm.read_network(folder / f"{name}_edges.csv", nodes=folder / f"{name}_target.csv", strata="target")
    rows = np.loadtxt(folder / "primaryschool.csv", str)
    _, first, ends = np.unique(rows[:, 1:3], return_index=True, return_inverse=True)
    return stcm.Network(ends.reshape(-1, 2), rows[:, 3:].ravel()[first])
