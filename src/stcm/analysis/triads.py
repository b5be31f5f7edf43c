"""The triad census. igraph has one, but it takes some fifty times as long, and a null test needs thousands."""

from itertools import combinations_with_replacement, product

import numpy as np

from stcm.arrays import Ints
from stcm.runtime.jit import kernel
from stcm.runtime.tasks import Workers, weighted_spans
from stcm.structure.projection import Projection

TRIADS = "003 012 102 021D 021U 021C 111D 111U 030T 030C 201 120D 120U 120C 210 300".split()  # noqa: SIM905
_UNDIRECTED = "003", "102", "201", "300"
_OPPOSITE = 0, 2, 1, 3  # of the codes for no link, an arc out, an arc in, and both


def triad_census(graph: Projection, directed: bool, workers: Workers) -> dict[str, int]:
    """The triples of nodes of each type, by Holland and Leinhardt's names. An undirected edge counts as mutual."""
    n, (u, v) = len(graph.degree), graph.links()
    arcs = graph.arcs if directed else np.full_like(graph.arcs, 3)
    census = dict.fromkeys(TRIADS, 0)
    # Count the paths of two links as if none were closed, and then move the closed ones to their own type.
    ends = np.concatenate([4 * u.astype(np.int64) + arcs, 4 * v.astype(np.int64) + np.take(_OPPOSITE, arcs)])
    links = np.bincount(ends, minlength=4 * n).reshape(n, 4)
    for a, b in combinations_with_replacement((1, 2, 3), 2):
        census[_name(a, b, 0)] += int((links[:, a] * (links[:, b] - (a == b))).sum()) // (1 + (a == b))

    def count_closed(first: int, stop: int) -> Ints:
        closed = np.zeros((4, 4, 4), np.int64)
        _count_closed(graph.start, graph.other, arcs, first, stop, np.zeros(n, np.int8), closed)
        return closed

    closed = sum(
        workers.map("Counting triads", count_closed, weighted_spans(graph.start, 2**18)), np.zeros((4, 4, 4), int)
    )
    for uv, uw, vw in product((1, 2, 3), repeat=3):
        census[_name(uv, uw, vw)] += (triangles := int(closed[uv, uw, vw]))
        for a, b in (uv, uw), (_OPPOSITE[uv], vw), (_OPPOSITE[uw], _OPPOSITE[vw]):
            census[_name(a, b, 0)] -= triangles
    # Each link is in n - 2 triples, and a name's digits say how many mutual and one-way links a triple has.
    mutual = int(np.count_nonzero(arcs == 3))
    for name, digit, total in ("102", 0, mutual), ("012", 1, len(arcs) - mutual):
        census[name] = total * (n - 2) - sum(int(other[digit]) * count for other, count in census.items())
    census["003"] = n * (n - 1) * (n - 2) // 6 - sum(census.values())
    return census if directed else {name: census[name] for name in _UNDIRECTED}


def _name(uv: int, uw: int, vw: int) -> str:
    """The type of a triple with two or three links, from their codes."""
    codes = uv, uw, vw
    digits = f"{codes.count(3)}{codes.count(1) + codes.count(2)}{codes.count(0)}"
    at_nodes = [{uv, uw}, {_OPPOSITE[uv], vw}, {_OPPOSITE[uw], _OPPOSITE[vw]}]
    if digits in ("021", "120"):
        return digits + ("D" if {1} in at_nodes else "U" if {2} in at_nodes else "C")
    if digits == "111":
        return digits + ("D" if {3, 2} in at_nodes else "U")
    return digits + (("T" if {1} in at_nodes else "C") if digits == "030" else "")


@kernel
def _count_closed(start: Ints, other: Ints, arcs: Ints, first: int, stop: int, from_u: Ints, closed: Ints) -> None:
    for u in range(first, stop):
        for uv in range(start[u], start[u + 1]):
            from_u[other[uv]] = arcs[uv]
        for uv in range(start[u], start[u + 1]):
            for vw in range(start[other[uv]], start[other[uv] + 1]):
                closed[arcs[uv], from_u[other[vw]], arcs[vw]] += 1  # those with no link from u to w go unused
        for uv in range(start[u], start[u + 1]):
            from_u[other[uv]] = 0
