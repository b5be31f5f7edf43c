import csv
import random
from collections import Counter

import numpy as np
import pytest
from graphs import (
    assert_simple,
    edge_set,
    networks,
    probabilities,
    projection,
    seeds,
    sequence_model,
    stub_counts,
    tally,
)
from hypothesis import given
from plain_paper import plain_paper
from scipy import stats
from shared_data import shared

import stcm


@given(networks(), probabilities, seeds)
def test_stubs_stay_open_only_without_a_possible_partner(observed, p, seed):
    net = sequence_model(observed).sample(method="paper", p=p, seed=seed)
    assert_simple(net)
    left = stub_counts(observed) - stub_counts(net)
    assert left.min() >= 0
    assert net.report.lost_stubs == pytest.approx(left.sum() / max(2 * len(observed.edges), 1))
    possible = (left[0][:, net.strata] > 0) & (left[-1][:, net.strata] > 0).T & ~np.eye(net.n, dtype=bool)
    assert edge_set(np.argwhere(possible), net.directed) <= edge_set(net.edges, net.directed)


@pytest.mark.parametrize("p", [0, 0.3, 1])
@pytest.mark.parametrize(
    ("edges", "strata", "directed", "copies"),
    [
        ([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (3, 5), (4, 5), (1, 3), (5, 6)], [0, 0, 1, 0, 1, 0, 1], False, 1),
        ([(0, 1), (0, 2), (0, 3), (1, 2), (2, 3), (3, 4), (4, 0), (1, 4)], [0, 0, 0, 1, 0], True, 1),
        ([(0, 1), (0, 2), (1, 2)], [0, 0, 0], False, 2),
    ],
)
def test_same_distribution_as_the_plain_version(edges, strata, directed, copies, p):
    observed, runs, source = stcm.Network(edges, strata, directed=directed), 2000, random.Random(1)
    tables = np.tile(stub_counts(observed), (1, copies, 1)).tolist()
    arguments = strata * copies, tables[0], tables[1] if directed else None, len(strata), p, source
    plain = Counter(edge_set(plain_paper(*arguments), directed) for _ in range(runs))
    fast = tally(sequence_model(observed).samples(runs, copies=copies, method="paper", p=p, seed=1))
    counts = np.array([(plain[graph], fast[graph]) for graph in plain | fast])
    rare = counts.sum(axis=1) < 10
    assert len(counts) > 3
    assert stats.chi2_contingency([*counts[~rare], counts[rare].sum(axis=0) + 1]).pvalue > 0.001


@pytest.mark.parametrize(
    ("name", "results", "size"), [("polblogs",) * 2 + ("copies",), ("polymod-paper", "polymod", "n")]
)
def test_published_results(name, results, size):
    model = stcm.load_model(name)
    for row in csv.DictReader(shared(f"reference/{results}-results.csv").read_text().splitlines()):
        runs = 20 if row[size] in ("1", "1000") else 4 if row[size] == "10000" else 1
        nets = list(model.samples(runs, **{size: int(row[size])}, p=float(row["p"]), method="paper", seed=1))
        graphs = [projection(net) for net in nets]
        for figure, values, tolerance in [
            ("clustering", [graph.transitivity_avglocal_undirected("zero") for graph in graphs], 0.015),
            ("transitivity", [graph.transitivity_undirected() for graph in graphs], 0.015),
            ("lost_stubs", [net.report.lost_stubs for net in nets], 0.01),
        ]:
            assert np.mean(values) == pytest.approx(float(row[figure]), abs=tolerance), (figure, row)


def test_directed_draws_follow_both_sides_of_the_model():
    model = stcm.DistributionModel(
        [1, 1],
        [[0, 0, 1], [0, 0, 0, 0, 1]],
        [[1, 1], [0, 1]],
        in_degrees=[[0, 1], [0] * 5 + [1]],
        in_mixing=[[1, 0], [1, 4]],
    )
    net = model.sample(40_000, method="paper", seed=1)
    assert net.edge_table() / 20_000 == pytest.approx(np.array([[1, 1], [0, 4]]), abs=0.05)
    assert net.report.lost_stubs < 0.02


def test_a_sequence_with_no_graph_loses_stubs():
    net = stcm.SequenceModel([0, 0, 0], [[4], [1], [1]]).sample(method="paper", seed=1)
    assert edge_set(net.edges, False) == {(0, 1), (0, 2)}
    assert net.report.lost_stubs == pytest.approx(2 / 6)
