"""Wire one layer among the others."""

from dataclasses import replace
from typing import Any

import numpy as np

from stcm.arrays import Ints
from stcm.generation.clustering.gap import Gap
from stcm.generation.clustering.steering import approach, first_edges
from stcm.generation.clustering.target import Target
from stcm.generation.methods import wire
from stcm.generation.plan import Plan
from stcm.generation.request import Draw, Request
from stcm.generation.wiring.exact import complete
from stcm.layers.overlaps import Taken
from stcm.report import LayerReport
from stcm.runtime.jit import kernel
from stcm.runtime.tasks import Workers
from stcm.structure.triangles import local_clustering

_MOST_TUNINGS = 12


def wire_layer(
    draw: Draw, request: Request, labels: list[str], taken: Taken, rng: np.random.Generator, workers: Workers
) -> tuple[Ints, LayerReport]:
    """Edges that are none of those `taken`. Stubs that find no room are counted as changed."""
    plan, target = draw.plan, request.target
    degrees = plan.stubs.copy()  # wiring uses them up
    if target and "clustering" in target.option and not target.profile:
        target = replace(target, lowest_degree=2, classes=np.array([0, 2]))
    if degrees.max() < 2:
        target = None
    if target:
        edges, gap = _steer_apart(draw, target, taken, rng, workers)
    else:
        edges, gap = wire(draw, request._replace(target=None), labels, rng, workers).edges, None
        edges = _apart(plan, edges, taken, rng, workers)
    if missing := int(degrees.sum()) - 2 * len(edges):
        degrees = np.bincount(edges.ravel(), minlength=len(degrees))
    return edges, layer_report(
        degrees,
        plan.strata,
        len(labels),
        options=request.wiring_options(),
        changed_stubs=draw.changed_stubs + missing,
        balance=draw.balance,
        **(_clustering(gap) if gap else {}),
    )


def _apart(plan: Plan, edges: Ints, taken: Taken, rng: np.random.Generator, workers: Workers) -> Ints:
    stuck = taken.separate(plan, edges, rng, workers)
    return np.delete(edges, stuck, axis=0) if len(stuck) else edges


def _steer_apart(
    draw: Draw, target: Target, taken: Taken, rng: np.random.Generator, workers: Workers
) -> tuple[Ints, Gap]:
    """Parting the layers opens some triangles, and closing others makes some overlaps, but fewer each time."""
    rest, groups, good_enough = first_edges(draw, target, rng, workers)
    edges, tunings_left = complete(rest, groups, rng, workers)[0], _MOST_TUNINGS
    while True:
        edges = _apart(draw.plan, edges, taken, rng, workers)
        gap = Gap.of(edges, len(draw.plan.strata), False, target, workers)
        if not tunings_left or (terms := gap.terms(edges)).cost() <= good_enough:
            return edges, gap
        edges = approach(gap, terms, draw.plan, len(edges), rng)
        tunings_left = tunings_left - 1 if terms.cost() <= good_enough else 0


def layer_report(degrees: Ints, strata: Ints, count: int, **fields: Any) -> LayerReport:
    sums = np.zeros((3, count), np.int64)
    _add_up(degrees.astype(np.int32, copy=False), strata, sums)
    participation, means = (sums[1:] / np.maximum(sums[0], 1)).round(6).tolist()
    return LayerReport(edges=int(sums[2].sum()) // 2, participation=participation, mean_degrees=means, **fields)


@kernel
def _add_up(degrees: Ints, strata: Ints, sums: Ints) -> None:
    """Each stratum's nodes, nodes with a link, and stubs."""
    for node in range(len(strata)):
        sums[0, strata[node]] += 1
        sums[1, strata[node]] += degrees[node] > 0
        sums[2, strata[node]] += degrees[node]


def _clustering(gap: Gap) -> dict[str, Any]:
    local = local_clustering(gap.graph.degree, gap.triangles)
    return {"targets": gap.outcome(), **clustering_means(float(local.sum()), gap.graph.degree)}


def clustering_means(total: float, degrees: Ints) -> dict[str, float]:
    """From the sum of the nodes' local clustering."""
    return {
        "clustering": round(total / len(degrees), 6),
        "clustering_from_degree_2": round(total / max(int(np.count_nonzero(degrees > 1)), 1), 6),
    }
