"""The chain's longer moves. Each is as likely as its reverse, and one that is refused still counts as a step."""

import numpy as np

from stcm.arrays import Ints
from stcm.generation.wiring.pairs import is_free, set_link
from stcm.generation.wiring.sweeps import Board
from stcm.runtime.jit import kernel
from stcm.runtime.random import Stream, below, uniform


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
