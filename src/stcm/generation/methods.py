"""The two ways to wire a plan."""

from typing import NamedTuple

import numpy as np

from stcm.arrays import Ints
from stcm.errors import StcmError
from stcm.generation.plan import Plan, edge_count
from stcm.generation.request import Draw, Request
from stcm.generation.wiring.groups import form_groups
from stcm.generation.wiring.matching import match
from stcm.generation.wiring.paper import take_turns
from stcm.generation.wiring.repair import repair
from stcm.runtime.random import stream
from stcm.runtime.tasks import Workers, spans


# The share of its stubs that a node offers to its group at p=1. A triangle takes two, so the share goes with √p.
_MOST_OFFERED = 0.85


class Wired(NamedTuple):
    edges: Ints
    lost_stubs: float = 0.0
    changed_stubs: int = 0


def wire(draw: Draw, request: Request, labels: list[str], rng: np.random.Generator, workers: Workers) -> Wired:
    if request.method == "paper":
        stubs = int(draw.plan.stubs.sum())
        edges = take_turns(draw.plan, draw.copy_size, request.p, stream(rng))
        return Wired(edges, lost_stubs=(stubs - 2 * len(edges)) / max(stubs, 1))
    edges, impossible = _wire_exactly(draw.plan, request.p, rng, workers)
    if len(impossible) == 0:
        return Wired(edges)
    if draw.binding:
        a, b = (labels[stratum] for stratum in draw.plan.strata[edges[impossible[0]]])
        raise StcmError(
            f"No simple graph has these stubs: those from stratum {a!r} to stratum {b!r} cannot all be linked "
            "without repeating an edge or linking a node to itself."
        )
    return Wired(np.delete(edges, impossible, axis=0), changed_stubs=2 * len(impossible))


def _wire_exactly(plan: Plan, p: float, rng: np.random.Generator, workers: Workers) -> tuple[Ints, Ints]:
    """All the plan's edges, and the places of any that a simple graph cannot have."""
    edges = np.empty((edge_count(plan), 2), np.int32)
    flawed = np.zeros(len(edges), np.bool_)
    matched, group = len(edges), None
    if p > 0:
        pieces, group = form_groups(plan, _MOST_OFFERED * p**0.5, rng, workers)
        matched -= sum(map(len, pieces))
        np.concatenate(pieces, out=edges[matched:])
        del pieces
    blocks = match(plan, edges[:matched], flawed, rng, workers)
    if group is not None:

        def flag_inside_groups(start: int, stop: int) -> None:
            ends = group.take(edges[start:stop])
            flawed[start:stop] |= ends[:, 0] == ends[:, 1]

        workers.map("Finding repeated edges", flag_inside_groups, spans(matched, 2**18))
    return edges, repair(plan, edges, flawed, blocks, stream(rng), workers)
