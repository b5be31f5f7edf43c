"""A graph as each node's list of neighbours, with the switches that can be proposed on it.

Each end of a link is a *slot* of its node. A slot's node, pool and direction never change: a switch only trades the
mates of two slots of one pool. A mutual pair of arcs may be one link, which then moves as one.
"""

from typing import NamedTuple, Self

import numpy as np

from stcm.arrays import Ints
from stcm.generation.plan import Plan, edge_pools
from stcm.runtime.jit import subroutine, wide
from stcm.runtime.random import Stream, below
from stcm.structure.grouping import group_by

OUT, IN, BOTH = 1, 2, 3
NONE = -1


class Links(NamedTuple):
    ends: Ints
    """Two nodes for each link."""
    arcs: Ints
    """`OUT` for an arc from the first to the second, `IN` for the opposite, or `BOTH`."""

    def edges(self, directed: bool) -> Ints:
        if not directed:
            return self.ends
        return np.concatenate([self.ends[self.arcs != IN], self.ends[self.arcs != OUT, ::-1]])


class Slots(NamedTuple):
    start: Ints
    """Node `v` has the slots from `start[v]` up to `start[v + 1]`."""
    neighbour: Ints
    mate: Ints
    """The slot at the link's other end."""
    arcs: Ints
    pool: Ints
    pool_start: Ints
    pool_slots: Ints
    strata: Ints
    triangles: Ints
    """The triangles that each slot's link was in when last counted, or 0. It only guides proposals."""

    @classmethod
    def of(cls, links: Links, plan: Plan) -> Self:
        ends = links.ends.reshape(-1)
        start, end_at = group_by(ends, len(plan.strata))
        slot_of = np.empty_like(end_at)
        slot_of[end_at] = np.arange(len(ends))
        arcs = links.arcs if plan.pools.directed else np.full_like(links.arcs, BOTH)
        arcs = np.column_stack([arcs, np.array([0, IN, OUT, BOTH], np.int8)[arcs]]).ravel()[end_at]
        neighbour = ends[end_at ^ 1]
        pool = 3 * edge_pools(plan.pools, plan.strata.repeat(np.diff(start)), plan.strata[neighbour])[0] + arcs - 1
        by_pool = group_by(pool, 3 * plan.pools.strata * plan.pools.targets)
        return cls(start, neighbour, slot_of[end_at ^ 1], arcs, pool, *by_pool, plan.strata, np.zeros_like(neighbour))

    def links(self) -> Links:
        node = np.arange(len(self.strata), dtype=np.int32).repeat(np.diff(self.start))
        once = node < self.neighbour
        return Links(np.column_stack([node[once], self.neighbour[once]]), self.arcs[once])

    def copy(self) -> Self:
        return self._replace(neighbour=self.neighbour.copy(), mate=self.mate.copy(), triangles=self.triangles.copy())


@subroutine
def owner(slots: Slots, slot: int) -> int:
    return slots.neighbour[slots.mate[slot]]


@subroutine
def random_slot(random: Stream, slots: Slots, node: int) -> int:
    return slots.start[node] + below(random, slots.start[node + 1] - slots.start[node])


@subroutine
def any_switch(random: Stream, slots: Slots, slot: int) -> tuple[int, int]:
    first, stop = slots.pool_start[slots.pool[slot]], slots.pool_start[slots.pool[slot] + 1]
    return slot, slots.pool_slots[first + below(random, stop - first)]


@subroutine
def linking_switch(random: Stream, slots: Slots, u: int, v: int, arcs: int, weakest: bool) -> tuple[int, int]:
    """A slot of `u`, with a direction among `arcs`, and one of its pool that leads to `v`; or `NONE`.

    They are chosen at random or, with `weakest`, as those whose links are in the fewest triangles.
    """
    slot, other = NONE, NONE
    for node in (wide(v), wide(u)):
        at, found = random_slot(random, slots, node), NONE
        for _ in range(slots.start[node + 1] - slots.start[node]):
            if other == NONE:
                fits = slots.strata[slots.neighbour[at]] == slots.strata[u] and slots.arcs[slots.mate[at]] & arcs > 0
            else:
                fits = slots.pool[at] == slots.pool[other]
            if fits and (found == NONE or slots.triangles[at] < slots.triangles[found]):
                found = at
                if not weakest or slots.triangles[at] == 0:
                    break
            at = at + 1 if at + 1 < slots.start[node + 1] else slots.start[node]
        if found == NONE:
            return NONE, NONE
        slot, other = found, slots.mate[found] if other == NONE else other
    return slot, other


@subroutine
def note_triangles(slots: Slots, slot: int, triangles: int) -> None:
    slots.triangles[slot] = triangles
    slots.triangles[slots.mate[slot]] = triangles


@subroutine
def switch(slots: Slots, slot: int, other: int) -> None:
    mate, neighbour = slots.mate, slots.neighbour
    far, other_far = mate[slot], mate[other]
    neighbour[slot], neighbour[other] = neighbour[other], neighbour[slot]
    neighbour[far], neighbour[other_far] = neighbour[other_far], neighbour[far]
    mate[slot], mate[other_far] = other_far, slot
    mate[other], mate[far] = far, other
