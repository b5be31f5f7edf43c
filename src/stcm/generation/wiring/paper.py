"""The published procedure, in linear time: nodes take turns to fill their stubs, then their neighbours may link.

Partners come from anywhere in the network, so the time goes in cache misses. All that is known of a node therefore sits
in one *record*: a header, then a pool and a count of open stubs for each port, then its successors in the order in
which they were linked. Nodes and ports are named by their places in the array of records.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from stcm.arrays import Ints
from stcm.generation.plan import Plan, edge_count, facing_pool, node_stubs, outward, pool_count
from stcm.runtime.jit import kernel, subroutine
from stcm.runtime.progress import progress
from stcm.runtime.random import Stream, below, shuffle, uniform
from stcm.runtime.tasks import weighted_spans

_WORDS_PER_CALL = 2**19

# The header: the node's number, its open stubs, the last node to mark it as a successor, and where its successors are.
_NODE, _OPEN, _MARK, _FIRST, _STOP, _PORTS = range(6)


class Candidates(NamedTuple):
    """Pool `p` has the (node, port) rows from `start[p]` up to `stop[p]`. Full ports leave when they are next drawn."""

    start: Ints
    stop: Ints
    rows: Ints


class Rules(NamedTuple):
    directed: bool
    facing: Ints
    """The pool from which each pool takes partners, or -1 for in-stubs, which never take."""


def take_turns(plan: Plan, copy_size: int, p: float, random: Stream) -> Ints:
    """The edges made. Turns go copy by copy, and by descending out-degree inside each copy."""
    n, pools = len(plan.strata), np.arange(pool_count(plan.pools))
    degree = node_stubs(plan, outward(plan))
    order = np.argsort(np.arange(n) // copy_size * (degree.max() + 1) - degree, kind="stable")
    places = np.concatenate([[0], (_PORTS + 2 * np.diff(plan.first_port) + degree)[order].cumsum()])
    word: Any = np.int32 if places[-1] < 2**31 else np.int64
    records, turns = np.empty(places[-1], word), places[:-1].astype(word)
    pieces = [slice(*span) for span in weighted_spans(places, _WORDS_PER_CALL)]
    for piece in pieces:
        _write_records(plan, order[piece], turns[piece], records)

    def no_candidates() -> Candidates:
        return Candidates(np.zeros(len(pools), word), np.zeros(len(pools), word), np.empty((len(plan.pool), 2), word))

    everyone, neighbours = no_candidates(), no_candidates()
    _gather_open_ports(records, turns, everyone)
    facing = np.where(pools < plan.pools.strata**2, facing_pool(plan.pools, pools, pools % plan.pools.strata), -1)
    rules, unfilled = Rules(plan.pools.directed, facing), np.empty(degree.max(), word)
    edges, count = np.empty((edge_count(plan), 2), np.int32), 0
    for piece in pieces:
        progress("Linking nodes", piece.start / n)
        count = _turns(random, records, turns[piece], p, rules, everyone, neighbours, unfilled, edges, count)
    return edges[:count]


@kernel
def _write_records(plan: Plan, nodes: Ints, places: Ints, records: Ints) -> None:
    for turn in range(len(nodes)):
        node, v = nodes[turn], places[turn]
        at, stubs = v + _PORTS, 0
        for port in range(plan.first_port[node], plan.first_port[node + 1]):
            records[at], records[at + 1] = plan.pool[port], plan.stubs[port]
            at, stubs = at + 2, stubs + plan.stubs[port]
        records[v + _NODE], records[v + _OPEN], records[v + _MARK] = node, stubs, -1
        records[v + _FIRST] = records[v + _STOP] = at


@kernel
def _turns(
    random: Stream,
    records: Ints,
    turns: Ints,
    p: float,
    rules: Rules,
    everyone: Candidates,
    neighbours: Candidates,
    unfilled: Ints,
    edges: Ints,
    count: int,
) -> int:
    for v in turns:
        count = _fill_stubs(random, records, v, 1.0, rules, everyone, edges, count)
        size = 0
        for u in records[records[v + _FIRST] : records[v + (_STOP if p > 0 else _FIRST)]]:
            unfilled[size] = u
            size += records[u + _OPEN] > 0
        if size < 2:
            continue
        gathered = _gather_open_ports(records, unfilled[:size], neighbours)
        for u in unfilled[:size]:
            before = records[u + _STOP]
            count = _fill_stubs(random, records, u, p, rules, neighbours, edges, count)
            shuffle(random, records[before : records[u + _STOP]])  # they were found stratum by stratum
        for row in range(gathered):
            pool = records[neighbours.rows[row, 1]]
            neighbours.start[pool] = neighbours.stop[pool] = 0
    return count


@kernel
def _gather_open_ports(records: Ints, nodes: Ints, into: Candidates) -> int:
    """Sort the nodes' open ports into empty pools, at no cost for the pools that stay empty."""
    for v in nodes:
        for port in range(v + _PORTS, records[v + _FIRST], 2):
            into.start[records[port]] -= records[port + 1] > 0  # a negative start counts the pool's ports
    gathered = 0
    for v in nodes:
        for port in range(v + _PORTS, records[v + _FIRST], 2):
            if records[port + 1]:
                pool = records[port]
                if into.start[pool] < 0:
                    into.stop[pool] = gathered
                    into.start[pool], gathered = gathered, gathered - into.start[pool]
                into.rows[into.stop[pool], 0], into.rows[into.stop[pool], 1] = v, port
                into.stop[pool] += 1
    return gathered


@subroutine
def _fill_stubs(
    random: Stream, records: Ints, u: int, p: float, rules: Rules, among: Candidates, edges: Ints, count: int
) -> int:
    """Go through the candidates in random order, and link `u` to each possible one with probability `p`."""
    marked = False
    for port in range(u + _PORTS, records[u + _FIRST], 2):
        pool = rules.facing[records[port]]
        if records[port + 1] == 0 or pool < 0:
            continue
        first = among.start[pool]
        unseen = among.stop[pool] - first
        coins = float(unseen)
        while records[port + 1]:
            coins -= 1 if p == 1 else 1 + np.floor(math.log(1 - uniform(random)) / math.log1p(-p))  # to the next head
            if coins < 0:
                break
            if not marked:
                marked, records[u + _MARK] = True, u
                for at in range(records[u + _FIRST], records[u + _STOP]):
                    records[records[at] + _MARK] = u
            _swap(among.rows, first + below(random, unseen), first + unseen - 1)
            unseen -= 1
            w, other = among.rows[first + unseen, 0], among.rows[first + unseen, 1]
            if records[other + 1] and records[w + _MARK] != u:
                _use_stub(records, u, port, w, True)
                _use_stub(records, w, other, u, not rules.directed)
                edges[count, 0], edges[count, 1] = records[u + _NODE], records[w + _NODE]
                count += 1
            if records[other + 1] == 0:
                among.stop[pool] -= 1
                _swap(among.rows, first + unseen, among.stop[pool])
    return count


@subroutine
def _use_stub(records: Ints, node: int, port: int, partner: int, as_successor: bool) -> None:
    records[port + 1] -= 1
    records[node + _OPEN] -= 1
    if as_successor:
        records[records[node + _STOP]] = partner
        records[node + _STOP] += 1


@subroutine
def _swap(rows: Ints, i: int, j: int) -> None:
    rows[i, 0], rows[j, 0] = rows[j, 0], rows[i, 0]
    rows[i, 1], rows[j, 1] = rows[j, 1], rows[i, 1]
