"""Breadth-first search from 64 sources at once: each node holds a word, with one bit for each source."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from stcm.arrays import Flags, Floats, Ints
from stcm.runtime.jit import kernel, subroutine, wide
from stcm.runtime.tasks import Workers, spans, weighted_spans
from stcm.structure.projection import Projection

WIDTH = 64
_LINKS_PER_CALL = 2**22
_SPARSE_FRONT = 6  # spreading from a node costs about this many times as much as gathering at one
_ONE = np.uint64(1)


class Neighbours(NamedTuple):
    """Node `v` is linked with `near[start[v] : start[v + 1]]`."""

    start: Ints
    near: Ints

    @classmethod
    def of(cls, graph: Projection) -> Self:
        start, near = np.zeros(len(graph.degree) + 2, np.int64), np.empty(2 * len(graph.other), np.uint32)
        np.cumsum(graph.degree, out=start[2:])
        for first, stop in weighted_spans(graph.start, _LINKS_PER_CALL):
            _list_both_ends(graph.start, graph.other, first, stop, start, near)
        return cls(start[:-1], near)

    def in_patches(self) -> Ints:
        """The linked nodes, with near ones in the same batch, so that their waves travel together."""
        n = len(self.start) - 1
        order = np.empty(n, np.int64)
        return order[: _grow_patches(self.start, self.near, np.zeros(n, np.bool_), order)]


class Found(NamedTuple):
    """What one search found."""

    longest: int
    total: float
    """The sum of the distances from each source to each node that it reaches."""
    by_source: Floats
    by_node: Ints
    """The same sum for each source and each node. Both are empty unless the search was itemised."""


def search(graph: Neighbours, batches: Sequence[Ints], workers: Workers, *, itemise: bool) -> list[Found]:
    """Search from each batch of nodes. One may hold more than `WIDTH` if no path joins them: they share bits."""

    def run(first: int, stop: int) -> list[Found]:
        return [_search(graph, batch, itemise, workers) for batch in batches[first:stop]]

    tasks = spans(len(batches), 1 + _LINKS_PER_CALL // (4 * len(graph.start) + 4 * len(graph.near)))
    return [found for results in workers.map("Measuring distances", run, tasks) for found in results]


def _search(graph: Neighbours, sources: Ints, itemise: bool, workers: Workers) -> Found:
    n = len(graph.start) - 1
    words, lists = np.zeros((3, n), np.uint64), np.empty((2, n + 1), np.uint32)
    by_source, by_node = np.zeros(WIDTH * itemise), np.zeros(n * itemise, np.uint32)
    size, distance, total = _begin(sources, words, lists), 0, 0.0
    while size:
        workers.checkpoint()
        size, distance, added = _advance(*graph, words, lists, size, distance, by_source, by_node)
        total += added
    return Found(distance, total, by_source[: len(sources)], by_node)


@kernel
def _list_both_ends(listed: Ints, other: Ints, first: int, stop: int, start: Ints, near: Ints) -> None:
    for u in range(first, stop):
        for v in other[listed[u] : listed[u + 1]]:
            near[start[u + 1]], near[start[v + 1]] = v, u
            start[u + 1] += 1
            start[v + 1] += 1


@kernel
def _grow_patches(start: Ints, near: Ints, taken: Flags, order: Ints) -> int:
    size = 0
    for first in range(len(taken)):
        if taken[first] or start[first] == start[first + 1]:
            continue
        at, full = size, (size // WIDTH + 1) * WIDTH
        order[size], taken[first] = first, True
        size += 1
        while at < size < full:
            for v in near[start[order[at]] : start[order[at] + 1]]:
                if size < full and not taken[v]:
                    order[size], taken[v] = v, True
                    size += 1
            at += 1
    return size


@kernel
def _begin(sources: Ints, words: Ints, lists: Ints) -> int:
    used = np.uint64(0)
    for i in range(len(sources)):
        used |= _ONE << np.uint64(i % WIDTH)
    words[0] = ~used
    for i, node in enumerate(sources):
        words[1, node] |= _ONE << np.uint64(i % WIDTH)
        words[0, node] |= words[1, node]
        lists[0, i] = node
    return len(sources)


@kernel
def _advance(
    start: Ints, near: Ints, words: Ints, lists: Ints, size: int, distance: int, by_source: Floats, by_node: Ints
) -> tuple[int, int, float]:
    """Take some steps. The front, of `size` nodes, is those that a source reached at `distance`."""
    seen, work, total = words[0], 0, 0.0
    while size and work < _LINKS_PER_CALL:
        turn = distance & 1
        front, reached = lists[turn, :size], lists[1 - turn]
        wave, fresh = words[1 + turn], words[2 - turn]
        links = 0
        for u in front:
            links += start[u + 1] - start[u]
        if links * _SPARSE_FRONT < len(near):
            size = _spread(start, near, front, wave, seen, fresh, reached)
        else:
            size = _gather(start, near, wave, seen, fresh, reached)
        for u in front:
            wave[u] = 0
        work += links
        distance += size > 0
        pairs = 0
        for v in reached[:size]:
            pairs += _count_bits(fresh[v])
        total += float(pairs) * distance
        if len(by_node):
            _itemise(reached[:size], fresh, distance, by_source, by_node)
    return size, distance, total


@subroutine
def _spread(start: Ints, near: Ints, front: Ints, wave: Ints, seen: Ints, fresh: Ints, reached: Ints) -> int:
    """Pass the front's bits to its neighbours."""
    size = 0
    for u in front:
        for v in near[start[u] : start[u + 1]]:
            bits = wave[u] & ~seen[v]
            reached[size] = v
            size += (bits != 0) & (fresh[v] == 0)
            fresh[v] |= bits
            seen[v] |= bits
    return size


@subroutine
def _gather(start: Ints, near: Ints, wave: Ints, seen: Ints, fresh: Ints, reached: Ints) -> int:
    """Let each node that lacks some bits collect its neighbours'."""
    size = 0
    for v in range(len(seen)):
        missing = ~seen[v]
        if missing:
            bits = np.uint64(0)
            for at in range(start[v], start[v + 1]):
                bits |= wave[near[np.uint64(at)]]
            bits &= missing
            fresh[v], reached[size] = bits, v
            seen[v] |= bits
            size += bits != 0
    return size


@subroutine
def _itemise(reached: Ints, fresh: Ints, distance: int, by_source: Floats, by_node: Ints) -> None:
    for v in reached:
        bits = fresh[v]
        by_node[v] += distance * _count_bits(bits)
        while bits:
            by_source[_count_bits(~bits & (bits - _ONE))] += distance
            bits &= bits - _ONE


@subroutine
def _count_bits(word: np.uint64) -> int:
    """The compiler knows this formula, and emits one instruction for it."""
    word -= (word >> _ONE) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return wide((word * np.uint64(0x0101010101010101)) >> np.uint64(56))
