"""Switches that are kept when they bring a graph nearer to its target. No degree of the projection changes."""

import math

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.generation.clustering.gap import Terms
from stcm.generation.clustering.slots import (
    BOTH,
    IN,
    NONE,
    OUT,
    Slots,
    any_switch,
    linking_switch,
    note_triangles,
    owner,
    random_slot,
    switch,
)
from stcm.runtime.jit import kernel, subroutine
from stcm.runtime.progress import progress
from stcm.runtime.random import Stream, below, uniform
from stcm.runtime.tasks import Workers, spans

_AIM = 0.1  # a cost well inside the limits
_HEAT = 0.4  # the usual step back, in triangles
_TRIES_PER_CALL = 2**16


def tune(slots: Slots, terms: Terms, budget: int, random: Stream) -> None:
    """Lower the cost: greedily and, if that stalls, with some steps back and then greedily again."""
    for heat, enough in ((0, _AIM), (_HEAT, 1), (0, 1)):
        if terms.cost() > enough and len(slots.mate):
            _descend(slots, terms, budget, heat, random)


def _descend(slots: Slots, terms: Terms, budget: int, heat: float, random: Stream) -> None:
    """Go on until the cost is small, or until the recent pace shows that `budget` tries would not make it so."""
    distances = [math.sqrt(terms.cost())]
    corners = np.diff(slots.start) ** 2.0
    per_triangle = np.bincount(terms.node_class, 3 * terms.worth * corners / corners.sum(), len(terms.error))
    per_triangle[-3] = terms.triangle_worth
    for calls in range(budget // _TRIES_PER_CALL, 0, -1):
        progress("Tuning clustering", max(0, 1 - distances[-1] / distances[0]))
        triangle_cost = 2 * (terms.weight * np.abs(terms.error) * per_triangle).sum()
        _run(slots, terms, _TRIES_PER_CALL, random, until=_AIM, heat=heat * triangle_cost / distances[-1])
        distances.append(math.sqrt(terms.cost()))
        recent = 1 + len(distances) // 4
        pace = (distances[-1 - recent] - distances[-1]) / recent
        # Inside the limits, more work is only worth it if it is quick.
        goal, calls_left = (math.sqrt(_AIM), min(calls, len(distances))) if distances[-1] < 1 else (0.9, calls)
        if terms.cost() <= 1.01 * _AIM or pace * calls_left < distances[-1] - goal:
            return


def wander(slots: Slots, terms: Terms, tries: int, random: Stream, workers: Workers) -> None:
    """Move to another graph that is as near to the target."""
    for start, stop in spans(tries, _TRIES_PER_CALL):
        workers.checkpoint()
        _run(slots, terms, stop - start, random, until=-1.0)


def _run(slots: Slots, terms: Terms, tries: int, random: Stream, until: float, heat: float = 0.0) -> None:
    near, change = np.zeros(len(slots.strata), np.int8), np.zeros_like(terms.error)
    _try_switches(random, slots, terms, tries, terms.cost(), until, heat, near, change)


@kernel
def _try_switches(
    random: Stream,
    slots: Slots,
    terms: Terms,
    tries: int,
    cost: float,
    until: float,
    heat: float,
    near: Ints,
    change: Floats,
) -> None:
    error, weight, scores = terms.error, terms.weight, terms.scores
    for _ in range(tries):
        if cost <= until:
            return
        slot, other = _propose(random, slots)
        if slot == NONE:
            continue
        # The links a–b and c–d would become a–d and c–b.
        a, b, c, d = owner(slots, slot), slots.neighbour[slot], owner(slots, other), slots.neighbour[other]
        if a == c or b == d or a == d or b == c:
            continue
        for term in range(len(change)):
            change[term] = 0
        ab, cb, ad, cd = _count_triangles(slots, terms, a, b, c, d, near, change)
        if ab == NONE:
            continue
        note_triangles(slots, slot, ab)
        note_triangles(slots, other, cd)
        for node, gained in ((a, ad - ab), (b, cb - ab), (c, cb - cd), (d, ad - cd)):
            change[terms.node_class[node]] += gained * terms.worth[node]
        change[-3] = (ad + cb - ab - cd) * terms.triangle_worth
        change[-2] = (scores[a, 0] - scores[c, 0]) * (scores[d, 0] - scores[b, 0])
        if slots.arcs[slot] & OUT:
            change[-1] += (scores[a, 1] - scores[c, 1]) * (scores[d, 2] - scores[b, 2])
        if slots.arcs[slot] & IN:
            change[-1] += (scores[a, 2] - scores[c, 2]) * (scores[d, 1] - scores[b, 1])
        rise = 0.0
        for term in range(len(change)):
            rise += weight[term] * change[term] * (2 * error[term] + change[term])
        if rise <= 0 or cost + rise <= _AIM or rise < -heat * math.sqrt(abs(cost)) * math.log(1 - uniform(random)):
            switch(slots, slot, other)
            note_triangles(slots, slot, ad)
            note_triangles(slots, other, cb)
            cost += rise
            for term in range(len(change)):
                error[term] += change[term]


@subroutine
def _propose(random: Stream, slots: Slots) -> tuple[int, int]:
    """Mostly a switch that closes a wedge. Nodes are drawn alike or by degree, since clustering counts both ways."""
    slot, choice = below(random, len(slots.mate)), below(random, 8)
    node = below(random, len(slots.strata))
    if choice & 1 and slots.start[node + 1] > slots.start[node]:
        slot = random_slot(random, slots, node)
    if choice < 2:
        return any_switch(random, slots, slot)
    end, centre = owner(slots, slot), slots.neighbour[slot]
    if choice >= 6:
        end, centre = centre, end
    far_end = slots.neighbour[random_slot(random, slots, centre)]
    return linking_switch(random, slots, end, far_end, BOTH, below(random, 4) > 0)


@subroutine
def _count_triangles(
    slots: Slots, terms: Terms, a: int, b: int, c: int, d: int, near: Ints, change: Floats
) -> tuple[int, int, int, int]:
    """The triangles on a–b, c–b, a–d and c–d, or `NONE` if a new link is there already.

    What the switch does to their third corners is added to `change`.
    """
    start, neighbour = slots.start, slots.neighbour
    for x in neighbour[start[a] : start[a + 1]]:
        near[np.uint32(x)] = 1
    for x in neighbour[start[c] : start[c + 1]]:
        near[np.uint32(x)] |= 2
    ab, cb, ad, cd = NONE, NONE, NONE, NONE
    if not (near[d] & 1 or near[b] & 2):
        near[a] = near[b] = near[c] = near[d] = 0  # no three of the four form a triangle, before or after
        ab, cb = _count_marked(neighbour[start[b] : start[b + 1]], near, terms, 1, change)
        ad, cd = _count_marked(neighbour[start[d] : start[d + 1]], near, terms, -1, change)
    for marker in (a, c):
        for x in neighbour[start[marker] : start[marker + 1]]:
            near[np.uint32(x)] = 0
    return ab, cb, ad, cd


@subroutine
def _count_marked(nodes: Ints, near: Ints, terms: Terms, sign: int, change: Floats) -> tuple[int, int]:
    with_a, with_c = 0, 0
    for x in nodes:
        mark = near[np.uint32(x)]
        if mark:
            with_a, with_c = with_a + (mark & 1), with_c + (mark >> 1)
            change[terms.node_class[x]] += sign * ((mark >> 1) - (mark & 1)) * terms.worth[x]
    return with_a, with_c
