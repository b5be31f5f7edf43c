"""Build one block greedily from its degrees, for the rare block that is too dense for switches to mend."""

import heapq
from collections import Counter

import numpy as np

from stcm.arrays import Ints


def construct(edges: Ints, symmetric: bool) -> Ints:
    """Simple edges with the degrees of `edges`. There are fewer of them only if no simple graph has those degrees.

    Each node in turn links to the nodes that lack most. That is the construction of Havel and Hakimi inside one
    undirected stratum (`symmetric`), of Kleitman and Wang inside a directed one, and of Gale and Ryser between two.
    """
    gives = Counter(edges.ravel().tolist() if symmetric else edges[:, 0].tolist())
    lacks = gives if symmetric else Counter(edges[:, 1].tolist())

    def priority(node: int) -> tuple[int, int, int]:
        return -lacks[node], -gives[node], node

    waiting = sorted(map(priority, lacks))
    built: list[tuple[int, int]] = []
    for source, _ in gives.most_common():
        wanted, gives[source] = gives[source], 0
        targets: list[int] = []
        while waiting and len(targets) < wanted:
            entry = heapq.heappop(waiting)
            if entry == priority(target := entry[2]) and target != source:  # other entries are out of date
                lacks[target] -= 1
                targets.append(target)
        built += ((source, target) for target in targets)
        for node in (source, *targets):
            if lacks[node]:
                heapq.heappush(waiting, priority(node))
    return np.array(built, np.int32).reshape(-1, 2)
