"""Wire one layer among the others."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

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


class Draft(NamedTuple):
    """A layer that has been wired alone, and may still link pairs that other layers link."""

    draw: Draw
    request: Request
    degrees: Ints
    edges: Ints

    @classmethod
    def of(cls, draw: Draw, request: Request, labels: list[str], rng: np.random.Generator, workers: Workers) -> Self:
        degrees = draw.plan.stubs.copy()  # wiring uses them up
        if target := _target(request, degrees):
            rest, groups, _ = first_edges(draw, target, rng, workers)
            edges = complete(rest, groups, rng, workers)[0]
        else:
            edges = wire(draw, request._replace(target=None), labels, rng, workers).edges
        return cls(draw, request, degrees, edges)

    def finish(self, taken: Taken, rng: np.random.Generator, workers: Workers) -> tuple[Ints, LayerReport]:
        """Edges that are none of those `taken`, and meet the target. Stubs that find no room count as changed."""
        plan, degrees, target = self.draw.plan, self.degrees, _target(self.request, self.degrees)
        edges, figures = _apart(plan, self.edges, taken, rng, workers), {}
        if target:
            edges, gap = _tuned_apart(plan, edges, target, taken, rng, workers)
            figures = _clustering(gap)
        if missing := int(degrees.sum()) - 2 * len(edges):
            degrees = np.bincount(edges.ravel(), minlength=len(degrees))
        return edges, layer_report(
            degrees,
            plan.strata,
            plan.pools.strata,
            options=self.request.wiring_options(),
            changed_stubs=self.draw.changed_stubs + missing,
            balance=self.draw.balance,
            **figures,
        )


def _target(request: Request, degrees: Ints) -> Target | None:
    """A number for `clustering` is the mean over the nodes of degree 2 or more, if there are any."""
    target = request.target
    if target is None or degrees.max() < 2:
        return None
    is_mean = "clustering" in target.figures and not target.profile
    return replace(target, lowest_degree=2, classes=np.array([0, 2])) if is_mean else target


def _apart(plan: Plan, edges: Ints, taken: Taken, rng: np.random.Generator, workers: Workers) -> Ints:
    stuck = taken.separate(plan, edges, rng, workers)
    return np.delete(edges, stuck, axis=0) if len(stuck) else edges


def _tuned_apart(
    plan: Plan, edges: Ints, target: Target, taken: Taken, rng: np.random.Generator, workers: Workers
) -> tuple[Ints, Gap]:
    """Closing triangles makes some overlaps, and parting them opens some triangles, but fewer each time."""
    tunings_left = _MOST_TUNINGS
    while True:
        gap = Gap.of(edges, len(plan.strata), False, target, workers)
        if not tunings_left or (terms := gap.terms(edges)).cost() <= 1:
            return edges, gap
        edges = _apart(plan, approach(gap, terms, plan, len(edges), rng), taken, rng, workers)
        tunings_left = tunings_left - 1 if terms.cost() <= 1 else 0  # a target out of reach stays so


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
