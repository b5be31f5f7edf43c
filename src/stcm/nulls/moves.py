"""The chain's moves. Each is as likely as its reverse, and one that is refused still counts as a step.

Edge `e` has the stubs `2e` and `2e + 1`. A move trades nodes among stubs of one pool.
"""

from typing import NamedTuple

import numpy as np

from stcm.arrays import Ints
from stcm.generation.wiring import edge_set
from stcm.nulls.pairs import Pairs, is_free, set_link
from stcm.runtime.jit import kernel, subroutine
from stcm.runtime.random import Stream, below, uniform

BATCH = 64


class Board(NamedTuple):
    node: Ints
    """Each stub's node."""
    pairs: Pairs
    pool: Ints
    """Each stub's pool."""
    pool_start: Ints
    pool_stubs: Ints
    place: Ints
    """Where each stub is in `pool_stubs`."""


@kernel
def switch_in_turn(random: Stream, board: Board, first: int, stop: int, both_ends: bool, drawn: Ints) -> int:
    """Offer each edge a switch at one end, or at each end, with an earlier stub of that pool. Count those made.

    This is Fisher and Yates's shuffle, so a sweep in which no switch is refused forgets its start altogether.
    """
    node, pairs, pool, pool_start, pool_stubs, place = board
    made, per_edge = 0, 1 + both_ends
    for start in range(first * per_edge, stop * per_edge, BATCH):
        size = min(BATCH, stop * per_edge - start)
        for i in range(size):
            stub = start + i if both_ends else 2 * (start + i) + (0 if pairs.directed else below(random, 2))
            low, high = pool_start[pool[stub]], place[stub] + 1
            drawn[i, 0], drawn[i, 1] = stub, pool_stubs[low + below(random, high - low)]
        if pairs.width == 0:
            _fetch(node, pairs, drawn, size)
        for i in range(size):
            stub, other = drawn[i, 0], drawn[i, 1]
            a, b, c, d = node[stub], node[stub ^ 1], node[other], node[other ^ 1]
            if stub & 1:  # in a directed graph the other is a head too
                a, b, c, d = b, a, d, c
            if is_free(pairs, a, d) & is_free(pairs, c, b):
                set_link(pairs, a, b, False)
                set_link(pairs, c, d, False)
                set_link(pairs, a, d, True)
                set_link(pairs, c, b, True)
                node[stub], node[other] = node[other], node[stub]
                made += 1
    return made


@subroutine
def _fetch(node: Ints, pairs: Pairs, drawn: Ints, size: int) -> None:
    """Read what a batch will need, in loops without branches, so that the cache misses overlap."""
    for i in range(size):
        drawn[i, 2] = node[drawn[i, 1]]
    for i in range(size):
        stub, other = drawn[i, 0], drawn[i, 1]
        for u, v in ((stub, stub), (other, other), (stub, other), (other, stub)):
            tail, head = node[u ^ (stub & 1)], node[v ^ (stub & 1) ^ 1]
            drawn[i, 2] ^= edge_set.first_probe(pairs.words, tail, head, pairs.directed)


@kernel
def reverse_triangles(
    random: Stream, board: Board, strata: Ints, start: Ints, arcs: Ints, first: int, stop: int
) -> None:
    """Offer these arcs u→v to turn a cycle u→v→w→u inside one stratum. No run of switches can always do that.

    Node `v` has the arcs `arcs[start[v] : start[v + 1]]`, and keeps them.
    """
    node, pairs = board.node, board.pairs
    for uv in range(first, stop):
        u, v = node[2 * uv], node[2 * uv + 1]
        choices = start[v + 1] - start[v]
        if choices == 0 or below(random, 2):
            continue
        vw = arcs[start[v] + below(random, choices)]
        w = node[2 * vw + 1]
        if w == u or strata[v] != strata[u] or strata[w] != strata[u] or is_free(pairs, w, u):
            continue
        # The way back would choose among the arcs of w.
        if (
            is_free(pairs, u, w)
            and is_free(pairs, w, v)
            and is_free(pairs, v, u)
            and (uniform(random) * (start[w + 1] - start[w]) < choices)
        ):
            at = start[w]
            while node[2 * arcs[at] + 1] != u:
                at += 1
            for arc, head in ((np.int64(uv), w), (vw, u), (arcs[at], v)):
                set_link(pairs, node[2 * arc], node[2 * arc + 1], False)
                set_link(pairs, node[2 * arc], head, True)
                node[2 * arc + 1] = head


@kernel
def redeal(random: Stream, board: Board, moves: int, order: Ints, before: Ints, held: Ints, in_hand: Ints) -> None:
    """Take up k random edges, shuffle their stubs inside each pool, and keep the result if the graph is simple.

    k is mostly small, but can be all edges, which leads from any admissible graph to any other.
    """
    node, pairs, pool, pool_start, _, _ = board
    for _ in range(moves):
        count = int(min(3 / (1 - uniform(random)), len(order)))
        for i in range(count):
            j = i + below(random, len(order) - i)
            order[i], order[j] = order[j], order[i]
            set_link(pairs, node[2 * order[i]], node[2 * order[i] + 1], False)
            for stub in range(2 * order[i], 2 * order[i] + 2):
                before[stub] = node[stub]
                held[pool_start[pool[stub]] + in_hand[pool[stub]]] = stub
                in_hand[pool[stub]] += 1
                other = held[pool_start[pool[stub]] + below(random, in_hand[pool[stub]])]
                node[stub], node[other] = node[other], node[stub]
        laid = 0
        while laid < count and is_free(pairs, node[2 * order[laid]], node[2 * order[laid] + 1]):
            set_link(pairs, node[2 * order[laid]], node[2 * order[laid] + 1], True)
            laid += 1
        for edge in order[: laid if laid < count else 0]:
            set_link(pairs, node[2 * edge], node[2 * edge + 1], False)
        for edge in order[:count]:
            in_hand[pool[2 * edge]] = in_hand[pool[2 * edge + 1]] = 0
            if laid < count:
                node[2 * edge], node[2 * edge + 1] = before[2 * edge], before[2 * edge + 1]
                set_link(pairs, node[2 * edge], node[2 * edge + 1], True)
