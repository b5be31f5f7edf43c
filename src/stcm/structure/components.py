"""The connected parts of a graph."""

import numpy as np

from stcm.arrays import Ints
from stcm.runtime.jit import kernel, subroutine, wide
from stcm.runtime.tasks import spans

_EDGES_PER_CALL = 2**22


def weak_components(edges: Ints, n: int) -> Ints:
    """For each node, the first node of its component."""
    parent = np.arange(n, dtype=np.int32)
    for start, stop in spans(len(edges), _EDGES_PER_CALL):
        _join(np.array(edges[start:stop], np.int32, order="C"), parent)
    _flatten(parent)
    return parent


def strong_components(arcs: Ints, n: int) -> Ints:
    """For each node, the number of the part in which it reaches, and is reached by, every other."""
    from scipy.sparse import coo_array, csgraph

    matrix = coo_array((np.ones(len(arcs), bool), tuple(arcs.T)), shape=(n, n))
    return csgraph.connected_components(matrix, connection="strong")[1]


@subroutine
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = wide(parent[node])
    return node


@kernel
def _join(edges: Ints, parent: Ints) -> None:
    for i in range(len(edges)):
        if parent[edges[i, 0]] != parent[edges[i, 1]]:
            u, v = _root(parent, wide(edges[i, 0])), _root(parent, wide(edges[i, 1]))
            parent[max(u, v)] = min(u, v)


@kernel
def _flatten(parent: Ints) -> None:
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]
