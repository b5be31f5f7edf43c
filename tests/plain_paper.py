"""The published procedure in plain Python, as the reference for the fast one."""


def plain_paper(strata, stubs, in_stubs, copy_size, p, random):
    """`stubs[v][b]` counts v's stubs towards stratum b. `in_stubs` is None for an undirected graph."""
    directed = in_stubs is not None
    giving = [list(row) for row in stubs]
    taking = [list(row) for row in in_stubs] if directed else giving
    nodes = range(len(strata))
    successors, edges = [[] for _ in nodes], []

    def possible(u, w):
        return u != w and w not in successors[u] and giving[u][strata[w]] and taking[w][strata[u]]

    def link(u, w):
        giving[u][strata[w]] -= 1
        taking[w][strata[u]] -= 1
        edges.append((u, w))
        successors[u].append(w)
        if not directed:
            successors[w].append(u)

    for v in sorted(nodes, key=lambda v: (v // copy_size, -sum(stubs[v]))):
        for b in range(len(stubs[v])):
            while partners := [w for w in nodes if strata[w] == b and possible(v, w)]:
                link(v, random.choice(partners))
        for u in successors[v]:
            for w in random.sample(successors[v], len(successors[v])):
                if possible(u, w) and random.random() < p:
                    link(u, w)
    return edges
