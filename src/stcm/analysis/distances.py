"""Mean distance and diameter, over the pairs of nodes that a path joins."""

from typing import NamedTuple

import numpy as np

from stcm.analysis.search import WIDTH, Neighbours, search
from stcm.arrays import Ints
from stcm.runtime.tasks import Workers
from stcm.structure.projection import Projection

EXACT_UP_TO = 20_000
"""Linked nodes. Beyond them, distances are estimated unless the caller insists."""

_FEWEST_SOURCES = 2 * WIDTH
_SAMPLED_PAIRS = 2**26
_STANDARD_ERRORS = 1.98  # Student's t for 95%, at the fewest sources


class Distances(NamedTuple):
    mean: float
    interval: tuple[float, float]
    diameter_bounds: tuple[int, int]
    exact: bool


def distances(graph: Projection, component: Ints, exact: bool | None, seed: int, workers: Workers) -> Distances:
    linked = np.flatnonzero(graph.degree)
    partners = np.bincount(component)[component] - 1
    if exact is None:
        exact = len(linked) <= EXACT_UP_TO
    if not exact and len(linked) > _FEWEST_SOURCES:
        return _estimate(graph, component, partners, np.random.default_rng(seed), workers)
    found = search(Neighbours.of(graph), _batches(linked), workers, itemise=False)
    mean = sum(each.total for each in found) / max(int(partners.sum()), 1)
    diameter = max((each.longest for each in found), default=0)
    return Distances(mean, (mean, mean), (diameter, diameter), exact=True)


def _estimate(
    graph: Projection, component: Ints, partners: Ints, rng: np.random.Generator, workers: Workers
) -> Distances:
    """Search from a hub of each component and from random nodes, and then from the most remote nodes."""
    neighbours, n = Neighbours.of(graph), len(component)
    # A random pair's first node: each node's chance goes by the number of nodes that it reaches.
    count = WIDTH * (int(np.clip(_SAMPLED_PAIRS // n, _FEWEST_SOURCES, 32 * WIDTH)) // WIDTH)
    pairs = np.cumsum(partners)
    sources = pairs.searchsorted(rng.integers(pairs[-1], size=count), "right")
    *sampled, from_hubs = search(neighbours, [*_batches(sources), _hubs(graph, component)], workers, itemise=True)
    means = np.concatenate([each.by_source for each in sampled]) / partners[sources]
    mean, margin = float(means.mean()), float(_STANDARD_ERRORS * means.std(ddof=1) / np.sqrt(count))

    depth, farness = from_hubs.by_node, sum(each.by_node for each in sampled)
    order = np.argpartition(-(depth + farness / (np.max(farness) + 1)), _FEWEST_SOURCES)
    remote = search(neighbours, _batches(order[:_FEWEST_SOURCES]), workers, itemise=False)
    lower = max(each.longest for each in [*sampled, from_hubs, *remote])
    # Any two other nodes are joined through their hub, and are no deeper than the deepest of them.
    upper = min(2 * int(depth[order[_FEWEST_SOURCES]]), int(partners.max()))
    return Distances(mean, (mean - margin, mean + margin), (lower, max(lower, upper)), exact=False)


def _hubs(graph: Projection, component: Ints) -> Ints:
    """A node of the highest degree in each component."""
    n = len(component)
    best = np.zeros(n, np.int64)
    np.maximum.at(best, component, graph.degree * np.int64(n) + np.arange(n))
    return best[best >= n] % n


def _batches(nodes: Ints) -> list[Ints]:
    return [nodes[first : first + WIDTH] for first in range(0, len(nodes), WIDTH)]
