"""How far a graph is from a target: as figures for the report, and as terms for switches to lower."""

from typing import NamedTuple, Self

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.errors import StcmError
from stcm.generation.clustering.target import Target
from stcm.runtime.tasks import Workers
from stcm.structure import correlations
from stcm.structure.projection import Projection
from stcm.structure.triangles import count_triangles, degree_class, local_clustering, transitivity, wedges

# The figures that follow the degree classes in the terms.
WHOLE_GRAPH = ("transitivity", "assortativity", "out_in_assortativity")

# The gap at which each figure costs 1. A graph that costs less in all is left as it is.
_UNIT = {"number": 0.0025, "profile": 0.01, "relative": 0.05, "assortativity": 0.025, "out_in_assortativity": 0.025}
# The gaps past which a target counts as missed.
_LIMIT = {"profile_error": 0.05, "assortativity": 0.05, "out_in_assortativity": 0.05, "reciprocity": 0.02}
_SMALLEST_SCALE = 0.02  # relative gaps are measured against at least this much clustering


class Terms(NamedTuple):
    """The cost is the sum of `weight` × `error`², over the degree classes and then the `WHOLE_GRAPH` figures."""

    error: Floats
    weight: Floats
    node_class: Ints
    worth: Floats
    """What one more triangle at a node adds to the mean of its class."""
    triangle_worth: float
    """What it adds to transitivity."""
    scores: Floats
    """Each node's degree, out-degree and in-degree, scaled so that an edge adds their product to an assortativity."""

    def cost(self) -> float:
        return float((self.weight * self.error**2).sum())

    def inside_limits(self) -> bool:
        """With a margin: the classes are at their limit at a cost of 25, and each other figure at 4."""
        by_class, others = np.split(self.weight * self.error**2, [-len(WHOLE_GRAPH)])
        return bool(by_class.sum() <= 12 and others.max() <= 2.5)


class Gap(NamedTuple):
    target: Target
    graph: Projection
    triangles: Ints
    measured: dict[str, float]
    """The figures that do not follow from the triangles."""

    @classmethod
    def of(cls, edges: Ints, n: int, directed: bool, target: Target, workers: Workers) -> Self:
        graph, measured = Projection.of(edges, n, directed), {}
        if "assortativity" in target.figures:
            measured["assortativity"] = correlations.assortativity(graph)
        if "reciprocity" in target.figures:
            measured["out_in_assortativity"] = correlations.out_in_assortativity(edges, n)
            measured["reciprocity"] = correlations.reciprocity(graph)
        return cls(target, graph, count_triangles(graph, workers), measured)

    def terms(self, edges: Ints) -> Terms:
        target, degree = self.target, self.graph.degree
        node_class, n = target.class_of(degree), len(degree)
        nodes = np.bincount(node_class, minlength=node_class.max() + 1)
        error, weight = np.zeros((2, len(nodes) + len(WHOLE_GRAPH)))
        error[: len(nodes)] = class_excess(target, degree, self.triangles)[: len(nodes)] / np.maximum(nodes, 1)
        if target.profile:
            weight[: len(nodes)] = (
                nodes / n / (_UNIT["profile"] * max(target.local(degree).mean(), _SMALLEST_SCALE)) ** 2
            )
        elif "clustering" in target.figures:
            weight[0] = _UNIT["number"] ** -2
        values = self.measured | {"transitivity": transitivity(degree, self.triangles)}
        for term, name in enumerate(WHOLE_GRAPH, len(nodes)):
            if (wanted := target.figures.get(name)) is not None:
                unit = _UNIT["relative"] * max(wanted, _SMALLEST_SCALE) if target.profile else _UNIT["number"]
                error[term], weight[term] = values[name] - wanted, _UNIT.get(name, unit) ** -2
        scores = np.zeros((n, 3))
        if "assortativity" in target.figures:
            scores[:, 0] = correlations.standardised(degree) / np.sqrt(max(len(self.graph.other), 1))
        if "out_in_assortativity" in target.figures:
            scores[:, 1:] = np.transpose(correlations.out_in_scores(edges, n)) / np.sqrt(max(len(edges), 1))
        pairs = wedges(degree)
        worth = 1 / (np.maximum(pairs, 1) * nodes[node_class])
        return Terms(error, weight, node_class, worth, 3 / max(float(pairs.sum()), 1), scores)

    def outcome(self) -> dict[str, dict[str, float]]:
        """The target and the measured value of each figure, or an error if one is missed."""
        target, degree = self.target, self.graph.degree
        local, wanted = local_clustering(degree, self.triangles), dict(target.figures)
        values = self.measured | {"clustering": local.mean(), "transitivity": transitivity(degree, self.triangles)}
        limits = _LIMIT | dict.fromkeys(("clustering", "transitivity"), 0.005 if len(degree) >= 10_000 else 0.015)
        if target.profile:
            each = target.local(degree)
            gaps = np.bincount(degree_class(degree), local - each)
            values["profile_error"] = np.abs(gaps).sum() / len(degree) / max(each.mean(), _SMALLEST_SCALE)
            wanted = {"profile_error": 0.0, "clustering": each.mean()} | wanted
            limits |= {"clustering": 1, "transitivity": 0.1 * max(wanted.get("transitivity", 0), _SMALLEST_SCALE)}
        missed = [name for name in wanted if abs(values[name] - wanted[name]) > limits[name]]
        if missed:
            reached = [_miss(name, values, wanted) for name in missed]
            raise StcmError(
                f"The target is out of reach for this model: on {len(degree):,} nodes, {'; '.join(reached)}."
            )
        return {
            name: {"target": round(float(wanted[name]), 6), "measured": round(float(values[name]), 6)}
            for name in wanted
        }


def class_excess(target: Target, degree: Ints, triangles: Ints) -> Floats:
    """The sum over each class of its nodes' local clustering, less what is wanted."""
    excess = local_clustering(degree, triangles) - target.local(degree)
    return np.bincount(target.class_of(degree), excess, len(target.classes)).astype(np.float64)


def _miss(name: str, values: dict[str, float], wanted: dict[str, float]) -> str:
    if name == "profile_error":
        return (
            f"the nearest clustering by degree that was reached is off by {values[name]:.1%}, "
            f"with a mean of {values['clustering']:.3f} for {wanted['clustering']:.3f}"
        )
    return f"the nearest {name.replace('_', ' ')} to {wanted[name]:.3g} that was reached is {values[name]:.3f}"
