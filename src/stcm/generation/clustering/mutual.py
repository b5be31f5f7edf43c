"""Switch arcs until each node has about as many mutual partners as wanted, and the graph has their total."""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.generation.clustering.slots import (
    IN,
    NONE,
    OUT,
    Links,
    Slots,
    any_switch,
    linking_switch,
    owner,
    random_slot,
    switch,
)
from stcm.generation.plan import Plan
from stcm.generation.wiring.pairs import Pairs, is_free, trade
from stcm.runtime.jit import kernel
from stcm.runtime.progress import progress
from stcm.runtime.random import Stream, below
from stcm.runtime.tasks import spans

_TRIES_PER_CALL = 2**19
_SWEEPS = 60
_PULL = 600  # what a mutual partner is worth, beside a node's squared excess, for each unit of missing reciprocity


def reciprocate(edges: Ints, plan: Plan, excess: Floats, random: Stream) -> Ints:
    """`excess` is each node's mutual partners less those wanted, and is kept up to date."""
    slots = Slots.of(Links(edges, np.full(len(edges), OUT, np.int8)), plan)
    present = Pairs.empty(len(edges), len(excess), directed=True)
    present.add_all(edges)
    for _ in range(_SWEEPS):
        before = np.abs(excess).sum()
        for start, stop in spans(2 * len(edges) + 1000, _TRIES_PER_CALL):
            progress("Pairing mutual arcs", 1 - min(1, abs(excess.sum()) / len(edges)))
            _try_switches(random, slots, present, excess, excess.sum(), stop - start)
        if before - np.abs(excess).sum() < 0.002 * len(edges) and abs(excess.sum()) < 0.005 * len(edges):
            break
    return slots.links().edges(directed=True)


@kernel
def _try_switches(random: Stream, slots: Slots, present: Pairs, excess: Floats, total: float, tries: int) -> None:
    for _ in range(tries):
        slot = below(random, len(slots.mate))
        node = below(random, len(excess))
        if abs(excess[node]) >= 1 and slots.start[node + 1] > slots.start[node]:
            slot = random_slot(random, slots, node)
        slot = slot if slots.arcs[slot] == IN else slots.mate[slot]
        if below(random, 4):  # answer this arc
            slot, other = linking_switch(random, slots, owner(slots, slot), slots.neighbour[slot], OUT, False)
        else:
            slot, other = any_switch(random, slots, slots.mate[slot])
        if slot == NONE:
            continue
        # The arcs a→b and c→d would become a→d and c→b.
        a, b, c, d = owner(slots, slot), slots.neighbour[slot], owner(slots, other), slots.neighbour[other]
        if not (is_free(present, a, d) and is_free(present, c, b)):
            continue
        ab, cd = 1 - is_free(present, b, a), 1 - is_free(present, d, c)
        ad, cb = 1 - is_free(present, d, a), 1 - is_free(present, b, c)
        changes = (a, ad - ab), (b, cb - ab), (c, cb - cd), (d, ad - cd)
        pull, rise = max(-3.5, min(3.5, 2 * _PULL * total / len(slots.mate))), 0.0
        for changed, change in changes:
            rise += change * (2 * excess[changed] + change + pull)
        if rise < 0:
            trade(present, a, b, c, d)
            switch(slots, slot, other)
            for changed, change in changes:
                excess[changed] += change
                total += change
