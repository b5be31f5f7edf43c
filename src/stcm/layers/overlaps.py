"""Keep each pair of nodes in one layer. Few pairs are in two at any size, so finding them is most of the work."""

import numpy as np

from stcm.arrays import Flags, Ints
from stcm.generation.plan import Plan
from stcm.generation.wiring import edge_set
from stcm.generation.wiring.pairs import Pairs
from stcm.generation.wiring.repair import switch_flagged
from stcm.runtime.jit import kernel, subroutine, wide
from stcm.runtime.random import GOLDEN, stream
from stcm.runtime.tasks import Workers, spans

_PARTNERS_PER_OVERLAP = (16, 500, np.inf)
_EDGES_PER_TASK = 2**18


def separate(plan: Plan, edges: Ints, taken: list[Ints], rng: np.random.Generator, workers: Workers) -> Ints:
    """Switch `edges` in place until none is among those `taken`. Each node keeps its degree, and the table holds.

    Returns the places of the overlaps for which no room was found.
    """
    left = shared_edges(edges, taken, len(plan.strata), workers)
    flags = np.zeros(len(edges), np.bool_)
    for partners in _PARTNERS_PER_OVERLAP:
        if len(left) == 0:
            break
        flags[left] = True
        wanted = partners * max(len(left), 16)
        flags[rng.integers(len(edges), size=int(wanted)) if wanted < len(edges) else slice(None)] = True
        # No mixing, which would open triangles.
        left = switch_flagged(plan, edges, flags, 0, stream(rng), workers, taken)
    return left


def shared_edges(edges: Ints, taken: list[Ints], n: int, workers: Workers) -> Ints:
    """The places of the `edges` that are also `taken`. Each side is sifted by the other, and the rest are compared."""
    if not len(edges) or not sum(map(len, taken)):
        return np.empty(0, np.int64)
    sieve = _sieve(edges)
    theirs = np.concatenate([part.take(_sift(sieve, part, workers), axis=0) for part in taken])
    places = _sift(_sieve(theirs), edges, workers)
    present = Pairs.empty(len(theirs), n, directed=False)
    present.add_all(theirs)
    return places[present.linked(edges.take(places, axis=0)) > 0]


def _sieve(edges: Ints) -> Ints:
    """A Bloom filter of the edges."""
    words = np.zeros(1 << max(len(edges) // 2, 2**12).bit_length(), np.uint64)
    _fill(words, edges)
    return words


def _sift(sieve: Ints, edges: Ints, workers: Workers) -> Ints:
    """The places of the edges that may be in the sieve."""
    flags = np.empty(len(edges), np.bool_)
    tasks = [(sieve, edges[start:stop], flags[start:stop]) for start, stop in spans(len(edges), _EDGES_PER_TASK)]
    workers.map("Comparing layers", _test, tasks)
    return np.flatnonzero(flags)


@subroutine
def _mark(u: int, v: int, words: int) -> tuple[int, np.uint64]:
    """An edge's word and its three bits. The word follows the nodes' numbers, so runs of edges stay in the cache."""
    mixed, one, six = np.uint64(edge_set.edge_key(u, v, False)) * GOLDEN, np.uint64(1), np.uint64(63)
    bits = (
        one << (mixed >> np.uint64(58)) | one << (mixed >> np.uint64(52) & six) | one << (mixed >> np.uint64(46) & six)
    )
    return (wide(u) + v) & (words - 1), bits


@kernel
def _fill(words: Ints, edges: Ints) -> None:
    for i in range(len(edges)):
        word, bits = _mark(edges[i, 0], edges[i, 1], len(words))
        words[word] |= bits


@kernel
def _test(words: Ints, edges: Ints, flags: Flags) -> None:
    for i in range(len(edges)):
        word, bits = _mark(edges[i, 0], edges[i, 1], len(words))
        flags[i] = words[word] & bits == bits
