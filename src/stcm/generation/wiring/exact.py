"""The exact method's common end: match the stubs that are still open, and repair the result."""

import numpy as np

from stcm.arrays import Ints
from stcm.generation.plan import Plan, edge_count
from stcm.generation.wiring.groups import Groups
from stcm.generation.wiring.matching import match
from stcm.generation.wiring.repair import repair
from stcm.runtime.random import stream
from stcm.runtime.tasks import Workers, spans


def complete(plan: Plan, groups: Groups | None, rng: np.random.Generator, workers: Workers) -> tuple[Ints, Ints]:
    """The edges, with those already made in `groups`, and apart from them any that a simple graph cannot have."""
    matched, pieces = edge_count(plan), groups.edges if groups else []
    edges = np.empty((matched + sum(map(len, pieces)), 2), np.int32)
    flawed = np.zeros(len(edges), np.bool_)
    if groups:
        np.concatenate(pieces, out=edges[matched:])
        pieces.clear()  # frees their memory
    blocks = match(plan, edges[:matched], flawed, rng, workers)
    if groups:

        def flag_inside_groups(start: int, stop: int) -> None:
            ends = groups.group.take(edges[start:stop])
            flawed[start:stop] |= ends[:, 0] == ends[:, 1]

        workers.map("Finding repeated edges", flag_inside_groups, spans(matched, 2**18))
    impossible = repair(plan, edges, flawed, blocks, stream(rng), workers)
    return np.delete(edges, impossible, axis=0) if len(impossible) else edges, edges[impossible]
