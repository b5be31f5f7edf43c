"""Which pairs of nodes are linked: a matrix of bits where that fits the cache, and a hash set otherwise."""

from typing import NamedTuple, Self

import numpy as np

from stcm.arrays import Ints
from stcm.generation.wiring import edge_set
from stcm.runtime.jit import kernel, subroutine, wide
from stcm.runtime.tasks import spans

_MOST_NODES_IN_BITS = 8192


class Pairs(NamedTuple):
    words: Ints
    width: int
    """The bits in a row of the matrix, or 0 for a hash set."""
    directed: bool

    @classmethod
    def of(cls, edges: Ints, n: int, directed: bool) -> Self:
        in_bits = 0 < n <= _MOST_NODES_IN_BITS
        words = np.zeros(n * n // 64 + 1, np.int64) if in_bits else edge_set.empty_set(len(edges))
        pairs = cls(words, n * in_bits, directed)
        for start, stop in spans(len(edges), 2**21):
            _link_all(pairs, edges[start:stop])
        return pairs

    def linked(self, edges: Ints) -> Ints:
        """1 for each of these edges that is there, and 0 for the others."""
        found = np.empty(len(edges), np.int8)
        _look_up(self, edges, found)
        return found


@subroutine
def _bit(pairs: Pairs, u: int, v: int) -> int:
    return wide(u) * pairs.width + v if pairs.directed else wide(min(u, v)) * pairs.width + max(u, v)


@subroutine
def is_free(pairs: Pairs, u: int, v: int) -> bool:
    """Whether the edge could be added to a simple graph."""
    if pairs.width == 0:
        return edge_set.is_free(pairs.words, u, v, pairs.directed)
    bit = _bit(pairs, u, v)
    return (u != v) & (pairs.words[np.uint64(bit >> 6)] >> (bit & 63) & 1 == 0)


@subroutine
def set_link(pairs: Pairs, u: int, v: int, linked: bool) -> None:
    """Add an edge that is free, or remove one that is there."""
    if pairs.width:
        bit = _bit(pairs, u, v)
        pairs.words[np.uint64(bit >> 6)] ^= 1 << (bit & 63)
    elif linked:
        edge_set.add(pairs.words, u, v, pairs.directed)
    else:
        edge_set.remove(pairs.words, u, v, pairs.directed)


@kernel
def _link_all(pairs: Pairs, edges: Ints) -> None:
    for i in range(len(edges)):
        set_link(pairs, edges[i, 0], edges[i, 1], True)


@kernel
def _look_up(pairs: Pairs, edges: Ints, found: Ints) -> None:
    for i in range(len(edges)):
        found[i] = not is_free(pairs, edges[i, 0], edges[i, 1])
