"""A Markov chain whose long-run distribution is uniform over the graphs that keep what was asked."""

import copy
from collections.abc import Callable
from typing import Self

import numpy as np

from stcm.arrays import Ints
from stcm.generation.plan import Pools
from stcm.generation.wiring.pairs import Pairs
from stcm.generation.wiring.sweeps import Board
from stcm.nulls import moves
from stcm.runtime.random import Stream
from stcm.runtime.tasks import spans
from stcm.structure.grouping import group_by

_EDGES_PER_CALL = 2**18
_LEAST_SWITCHES = 256  # in a sweep, so that a tiny graph's rare moves happen too
_REDEALS = 64  # in a sweep


class Chain:
    """A graph with more than half of all possible edges moves its gaps instead, which keeps the same things fixed."""

    def __init__(self, edges: Ints, strata: Ints, directed: bool, keep: str) -> None:
        self.n, self.directed = len(strata), directed
        self.strata = np.zeros(self.n, np.int32) if keep == "degrees" else np.array(strata, np.int32)
        count = int(self.strata.max(initial=0)) + 1
        self.free_targets = keep == "blocks" and count > 1
        self.of_gaps = len(edges) * (2 if directed else 4) > self.n * (self.n - 1)
        edges = self._complement(edges) if self.of_gaps else np.array(edges, np.int32, order="C")
        pools = Pools(count, 1 if self.free_targets else count, directed)
        pairs = Pairs.empty(len(edges), self.n, directed)
        pairs.add_all(edges)
        self.board = Board.of(edges, self.strata, pools, pairs)
        self.switches_tried = self.switches_made = 0

    @property
    def moving(self) -> Ints:
        """The edges, or the gaps, as they are now. The array changes with the chain."""
        return self.board.node.reshape(-1, 2)

    def edges(self) -> Ints:
        return self._complement(self.moving) if self.of_gaps else self.moving.copy()

    def copy(self) -> Self:
        twin, pairs = copy.copy(self), self.board.pairs
        twin.board = self.board._replace(node=self.board.node.copy(), pairs=pairs._replace(words=pairs.words.copy()))
        return twin

    def run(self, sweeps: int, random: Stream, checkpoint: Callable[[], None]) -> None:
        """A sweep offers each edge a switch. The longer moves follow, in case switches alone cannot reach a graph."""
        board, m = self.board, len(self.moving)
        if m == 0:
            return
        rounds = sweeps * -(-_LEAST_SWITCHES // m)
        self.switches_made += board.sweep(random, rounds, self.free_targets, checkpoint)
        self.switches_tried += rounds * m * (1 + self.free_targets)
        if self.directed:
            by_tail = group_by(board.node[::2].copy(), self.n)
            for first, stop in spans(m, _EDGES_PER_CALL) * (1 + rounds // 8):
                checkpoint()
                moves.reverse_triangles(random, board, self.strata, *by_tail, first, stop)
        if self.free_targets:
            scratch = np.empty_like(board.node), np.empty(2 * m, np.int64), np.zeros_like(board.pool_start)
            moves.redeal(random, board, sweeps * _REDEALS, np.arange(m), *scratch)

    def _complement(self, edges: Ints) -> Ints:
        absent = ~np.eye(self.n, dtype=np.bool_)
        absent[tuple(edges.T)] = False
        return np.ascontiguousarray(np.argwhere(absent if self.directed else np.triu(absent & absent.T)), np.int32)
