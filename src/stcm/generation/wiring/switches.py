"""Switches: two stubs of one pool trade partners, which keeps everything that the plan fixes."""

from typing import NamedTuple, Self

import numpy as np

from stcm.arrays import Flags, Ints
from stcm.generation.plan import Plan, edge_pools, pool_count
from stcm.generation.wiring import edge_set
from stcm.runtime.jit import kernel, subroutine
from stcm.runtime.progress import progress
from stcm.runtime.random import Stream, below
from stcm.runtime.tasks import spans
from stcm.structure.grouping import group_by

_TRIES_PER_CALL = 2**20
_LAST_FEW = 20


class Switchboard(NamedTuple):
    """Some of a graph's edges, ready to be switched. Edge `e` has the stubs `2e` and `2e + 1`."""

    directed: bool
    node: Ints
    """Each stub's node."""
    pool: Ints
    """Each stub's pool."""
    pool_start: Ints
    pool_stubs: Ints
    present: Ints
    """The set of all sound edges, with those that stay fixed."""
    flawed: Flags
    """Self-loops and repeats, which are not in the set."""

    @classmethod
    def of(cls, plan: Plan, edges: Ints, fixed: Ints) -> Self:
        """`edges` are switched in place, and never into one of the `fixed` edges."""
        directed, present = plan.pools.directed, edge_set.empty_set(len(edges) + len(fixed))
        edge_set.add_all(present, fixed, directed)
        flawed = edge_set.add_all(present, edges, directed)
        pool = np.column_stack(edge_pools(plan.pools, *plan.strata.take(edges).T)).ravel()
        return cls(directed, edges.reshape(-1), pool, *group_by(pool, pool_count(plan.pools)), present, flawed)

    def mend(self, random: Stream, tries: int) -> None:
        """Switch flawed edges away. A flaw that cannot vanish at once may move, and so wanders until it can."""
        flaws = np.flatnonzero(self.flawed)
        for start, stop in spans(tries, _TRIES_PER_CALL):
            progress("Mending repeated edges", start / tries)
            _try_switches(random, self, flaws, stop - start)
            before, flaws = len(flaws), np.flatnonzero(self.flawed)
            # The last few may each take long. With more, the pace shows when the tries will not be enough.
            if len(flaws) == 0 or len(flaws) - _LAST_FEW > (before - len(flaws)) * (tries - stop) / (stop - start) / 4:
                return

    def mix(self, random: Stream, tries: int) -> None:
        """Steps of a Markov chain that tends to the uniform distribution over the graphs that switches reach."""
        for start, stop in spans(tries, _TRIES_PER_CALL):
            progress("Mixing", start / tries)
            _try_switches(random, self, np.empty(0, np.int64), stop - start)


@kernel
def _try_switches(random: Stream, board: Switchboard, flaws: Ints, tries: int) -> None:
    """Each switch starts from one of the `flaws` or, if there were none, from any stub. None adds a flaw."""
    directed, node, pool, pool_start, pool_stubs, present, flawed = board
    left, at = len(flaws), 0
    for _ in range(tries):
        if len(flaws) == 0:
            stub = below(random, len(node))
        elif left == 0:
            return
        else:
            at = below(random, left)
            stub = 2 * flaws[at] + below(random, 2)
            if not flawed[stub >> 1] or edge_set.add(present, node[stub & ~1], node[stub | 1], directed):
                flawed[stub >> 1] = False
                left -= 1
                flaws[at] = flaws[left]
                continue
        first = pool_start[pool[stub]]
        other = pool_stubs[first + below(random, pool_start[pool[stub] + 1] - first)]
        if _switch(node, present, flawed, directed, stub, other) and left and not flawed[stub >> 1]:
            flaws[at] = other >> 1


@subroutine
def _switch(node: Ints, present: Ints, flawed: Flags, directed: bool, stub: int, other: int) -> bool:
    if stub >> 1 == other >> 1 or node[stub] == node[other] or node[stub ^ 1] == node[other ^ 1]:
        return False
    spare = int(flawed[stub >> 1]) + int(flawed[other >> 1])
    for kept, taken in ((stub, other), (other, stub)):
        u, v = (node[kept ^ 1], node[taken]) if kept & 1 else (node[taken], node[kept ^ 1])
        spare -= not edge_set.is_free(present, u, v, directed)
        if spare < 0:
            return False
    for edge in (stub >> 1, other >> 1):
        if not flawed[edge]:
            edge_set.remove(present, node[2 * edge], node[2 * edge + 1], directed)
    node[stub], node[other] = node[other], node[stub]
    for edge in (stub >> 1, other >> 1):
        flawed[edge] = not edge_set.add(present, node[2 * edge], node[2 * edge + 1], directed)
    return True
