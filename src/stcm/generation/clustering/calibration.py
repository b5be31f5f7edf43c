"""Find, by a few trials, the share of their stubs that nodes should offer to groups."""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.generation.clustering.gap import class_excess
from stcm.generation.clustering.target import Target
from stcm.generation.wiring.exact import complete
from stcm.generation.wiring.groups import Sharding
from stcm.runtime.tasks import Workers
from stcm.structure.projection import Projection
from stcm.structure.triangles import count_triangles, transitivity

_MOST_OFFERED = 0.9  # with more, groups come loose from the network
_USUAL_SLOPE = 0.7  # of clustering against the square of the offered share
_SHARDS_TRIED = (1, 1, 1, 8)


def calibrate(sharding: Sharding, target: Target, rng: np.random.Generator, workers: Workers) -> tuple[Floats, float]:
    """The share for each degree, and the clustering that groups will still lack where the share is at its limit."""
    class_of = target.class_of(np.arange(sharding.degree.max() + 1))
    nodes = np.bincount(class_of[sharding.degree], minlength=len(target.classes))

    def excess_at(square: Floats, shards: int) -> Floats:
        trial = _whole_trial if len(sharding.spans) == 1 else _shard_trial
        degree, triangles = trial(sharding, np.sqrt(square)[class_of], shards, rng, workers)
        if target.profile is None and "transitivity" in target.figures:
            return np.array([transitivity(degree, triangles) - target.figures["transitivity"]])
        seen = np.bincount(target.class_of(degree), minlength=len(nodes))
        return class_excess(target, degree, triangles) / np.maximum(seen, 1)

    square, slope = np.zeros(len(nodes)), np.full(len(nodes), _USUAL_SLOPE)
    excess = excess_at(square, 1)
    for shards in _SHARDS_TRIED:
        step = np.clip(square - excess / slope, 0, _MOST_OFFERED**2) - square
        square += step
        if not square.any():
            break
        before, excess = excess, excess_at(square, shards)
        telling = np.abs(step) > 0.05  # a shorter step shows mostly noise
        slope[telling] = np.clip((excess - before)[telling] / step[telling], 0.15, 1.5)
    wanted = square - excess / slope
    lacking = (np.maximum(wanted - _MOST_OFFERED**2, 0) * slope * nodes).sum() / nodes.sum()
    return np.sqrt(np.clip(wanted, 0, _MOST_OFFERED**2))[class_of], float(lacking)


def _whole_trial(
    sharding: Sharding, offered: Floats, shards: int, rng: np.random.Generator, workers: Workers
) -> tuple[Ints, Ints]:
    """In a small network the matched edges close triangles too."""
    edges, _ = complete(*sharding.form_groups(offered, rng, workers), rng, workers)
    graph = Projection.of(edges, len(sharding.degree), sharding.plan.pools.directed)
    return graph.degree, count_triangles(graph, workers)


def _shard_trial(
    sharding: Sharding, offered: Floats, shards: int, rng: np.random.Generator, workers: Workers
) -> tuple[Ints, Ints]:
    def try_shard(index: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        nodes, _, shard = sharding.form_shard(index, offered, rng)
        with Workers(1) as alone:
            return sharding.degree[nodes], count_triangles(Projection.of(shard.edges, len(nodes), False), alone)

    tried = workers.map("Calibrating", try_shard, list(enumerate(rng.spawn(min(shards, len(sharding.spans))))))
    return np.concatenate([degree for degree, _ in tried]), np.concatenate([triangles for _, triangles in tried])
