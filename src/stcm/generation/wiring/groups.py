"""Close triangles in small groups, before the other stubs are matched.

A centre recruits neighbours as its stubs or the table say, and they link with each other as far as their stubs and the
table allow. Each node joins at most one group and spends only part of its stubs there; the rest tie the groups into
one network. Groups form inside random *shards* of nodes, which suits caches and threads. Since no edge made here
leaves its group, the shards leave no trace.
"""

import threading
from typing import NamedTuple

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.generation.plan import (
    Plan,
    PortsByPool,
    edge_count,
    edge_pools,
    facing_pool,
    node_stubs,
    ports_by_pool,
    take_nodes,
)
from stcm.runtime.jit import kernel, subroutine
from stcm.runtime.random import Stream, below, pick, shuffle, stream
from stcm.runtime.tasks import Workers, spans

_NOBODY = -1
_TARGET_DRAWS = 8  # for a free stub, before it is left to the matching
_MISSES = 32  # members in a row that one cannot link with, before it gives up


class Groups(NamedTuple):
    edges: list[Ints]
    group: Ints
    """Each node's group, named by its centre. A node in no group is its own."""


class Shard(NamedTuple):
    """A shard's nodes, numbered from 0, while its groups form."""

    plan: Plan
    spare: Ints
    """The stubs that each node may still spend in its group."""
    centre: Ints
    edges: Ints


def form_groups(plan: Plan, offered: float, rng: np.random.Generator, workers: Workers) -> Groups:
    """Link nodes in groups with up to the `offered` share of their stubs, and take those edges out of the plan."""
    n = len(plan.strata)
    degree, order = node_stubs(plan, plan.stubs), np.arange(n, dtype=np.int32)
    shuffle(stream(rng), order)
    # Shards split the table, and each needs several edges in each of its cells.
    shards = spans(n, min(max(4 * np.count_nonzero(plan.table) * n // (edge_count(plan) + 1), 2**14), 2**19))
    toward = np.concatenate([plan.table, plan.table.T][: 1 + plan.pools.directed]).cumsum(axis=1, dtype=np.float64)
    group = np.empty(n, np.int32)

    def in_shard(rng: np.random.Generator, index: int) -> Ints:
        nodes = order[slice(*shards[index])]
        # Recruiting by degree would make hubs gather, and ignoring it would pair them with leaves. The root is neutral.
        nodes = nodes[np.argsort(rng.exponential(size=len(nodes)) / np.sqrt(degree[nodes] + 0.01))]
        own, ports = take_nodes(plan._replace(table=_share_of_table(plan, index, len(shards))), nodes)
        spare = (degree[nodes] * offered + rng.random(len(nodes))).astype(np.int32)
        shard = Shard(own, spare, np.full(len(nodes), _NOBODY, np.int32), np.empty((edge_count(own), 2), np.int32))
        candidates, random = ports_by_pool(own), stream(rng)
        count = _recruit(
            random, shard, _ascending(spare)[::-1].copy(), candidates, candidates.start.copy(), toward.ravel()
        )
        count = _link_members(random, shard, _ascending(spare), np.full(len(nodes), _NOBODY), count)
        plan.stubs[ports] = own.stubs
        group[nodes] = np.where(shard.centre == _NOBODY, nodes, nodes[shard.centre])
        with lock:
            np.add(left, own.table, out=left)
        return nodes.take(shard.edges[:count])

    left, lock = np.zeros_like(plan.table), threading.Lock()
    edges = workers.map(
        "Closing triangles", in_shard, list(zip(rng.spawn(len(shards)), range(len(shards)), strict=True))
    )
    plan.table[:] = left
    return Groups(edges, group)


def _ascending(counts: Ints) -> Ints:
    """NumPy sorts 16-bit numbers in linear time."""
    return np.argsort(np.minimum(counts, 2**16 - 1).astype(np.uint16), kind="stable")


def _share_of_table(plan: Plan, index: int, shards: int) -> Ints:
    """One shard's part of each block's edges. The odd edges go round, so that no shard gets them all."""
    strata = np.arange(plan.pools.strata)
    turn = (strata[:, None] + strata + index) % shards
    stubs_per_edge = 1 + (not plan.pools.directed) * np.eye(len(strata), dtype=np.int64)
    return (plan.table // stubs_per_edge + turn) // shards * stubs_per_edge  # type: ignore[no-any-return]


@kernel
def _recruit(random: Stream, shard: Shard, centres: Ints, candidates: PortsByPool, cursor: Ints, toward: Floats) -> int:
    """Each node that is in no group yet, in turn, links its spare stubs to the next candidates."""
    plan, count = shard.plan, 0
    strata, free_targets = plan.pools.strata, plan.pools.targets == 1
    for centre in centres:
        if not _available(shard, centre):
            continue
        shard.centre[centre] = centre
        undecided = 0
        for port in range(plan.first_port[centre], plan.first_port[centre + 1]):
            undecided += plan.stubs[port]
        for port in range(plan.first_port[centre], plan.first_port[centre + 1]):
            pool = np.int64(plan.pool[port])
            for _ in range(plan.stubs[port]):
                undecided -= 1
                if below(random, undecided + 1) >= shard.spare[centre]:
                    continue
                for _ in range(_TARGET_DRAWS if free_targets else 1):
                    cell = pick(random, toward, pool * strata, (pool + 1) * strata) if free_targets else pool
                    member = _next_candidate(shard, candidates, cursor, facing_pool(plan.pools, pool, cell % strata))
                    u, v = (centre, member) if pool < strata * plan.pools.targets else (member, centre)
                    if member != _NOBODY and _link(shard, count, u, v):
                        shard.centre[member] = centre
                        count += 1
                        break
    return count


@subroutine
def _available(shard: Shard, node: int) -> bool:
    return shard.centre[node] == _NOBODY and shard.spare[node] >= 2  # type: ignore[no-any-return]


@subroutine
def _next_candidate(shard: Shard, candidates: PortsByPool, cursor: Ints, pool: int) -> int:
    while cursor[pool] < candidates.start[pool + 1]:
        node = np.int64(candidates.rows[cursor[pool], 0])
        if _available(shard, node) and candidates.rows[cursor[pool], 1]:
            return node
        cursor[pool] += 1
    return _NOBODY


@kernel
def _link_members(random: Stream, shard: Shard, ascending: Ints, following: Ints, count: int) -> int:
    """In each group, each member links to those that follow it in descending order of spare stubs."""
    directed = shard.plan.pools.directed
    for node in ascending:
        centre = shard.centre[node]
        if centre != _NOBODY and centre != node:
            following[node], following[centre] = following[centre], node
    for centre in range(len(following)):
        u = following[centre] if shard.centre[centre] == centre else _NOBODY
        while u != _NOBODY:
            previous, misses = u, 0
            while shard.spare[u] and following[previous] != _NOBODY and misses < _MISSES:
                v = following[previous]
                if shard.spare[v] == 0:
                    following[previous] = following[v]
                    continue
                previous, misses = v, misses + 1
                source, target = (v, u) if directed and below(random, 2) else (u, v)
                for _ in range(1 + directed):
                    if _link(shard, count, source, target):
                        count, misses = count + 1, 0
                        break
                    source, target = target, source
            u = following[u]
    return count


@subroutine
def _link(shard: Shard, count: int, u: int, v: int) -> bool:
    """Make the edge number `count` from `u` to `v`, if their ports and the table have room for it."""
    plan = shard.plan
    a, b = plan.strata[u], plan.strata[v]
    source, target = edge_pools(plan.pools, a, b)
    out, into = _open_port(plan, u, source), _open_port(plan, v, target)
    if out == _NOBODY or into == _NOBODY or plan.table[a, b] == 0:
        return False
    plan.table[a, b] -= 1
    plan.table[b, a] -= not plan.pools.directed
    plan.stubs[out] -= 1
    plan.stubs[into] -= 1
    shard.spare[u] -= 1
    shard.spare[v] -= 1
    shard.edges[count, 0], shard.edges[count, 1] = u, v
    return True


@subroutine
def _open_port(plan: Plan, node: int, pool: int) -> int:
    for port in range(plan.first_port[node], plan.first_port[node + 1]):
        if plan.pool[port] == pool and plan.stubs[port]:
            return port
    return _NOBODY
