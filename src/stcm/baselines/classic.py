"""The models that igraph has, fitted to a network. None of them knows about strata."""

import numpy as np

from stcm.arrays import Ints
from stcm.baselines.igraph_process import IgraphGenerator
from stcm.baselines.interface import DrawEdges
from stcm.baselines.job import Job
from stcm.baselines.multipliers import fit_multipliers

_SCALE = 2**26  # its square is still exact in floating point


def er(job: Job) -> DrawEdges:
    return IgraphGenerator(
        "Erdos_Renyi", n=job.n, p=int(job.table.sum()) / (job.n * (job.n - 1)), directed=job.directed
    )


def ba(job: Job) -> DrawEdges:
    """The first nodes form a clique, and the others share out the rest of the edges."""
    sizes = np.arange(1, job.n + 1)
    in_clique = sizes * (sizes - 1) // 2
    edges = min(job.edges, in_clique[-1])  # arcs only lead to older nodes, so none has an opposite
    clique = sizes[np.argmax(edges - in_clique <= sizes * (job.n - sizes))]
    later = np.diff(np.linspace(in_clique[clique - 1], edges, job.n - clique + 1).round().astype(np.int64))
    links = [*range(clique), *later.tolist()]
    options = {"directed": job.directed, "outpref": True, "zero_appeal": 0}
    return _shuffled(IgraphGenerator("Barabasi", n=job.n, m=links, **options), job.n)


def ws(job: Job) -> DrawEdges:
    """A ring with the nearest even mean degree, rewired until its clustering is the observed one."""
    reach = max(1, min(round(job.edges / job.n), (job.n - 1) // 2))
    on_ring = 3 * (reach - 1) / (4 * reach - 2)
    # igraph moves each end of an edge with chance p, and a triangle has six ends.
    p = 1 - (job.clustering / on_ring) ** (1 / 6) if job.clustering < on_ring else 0
    ring = _shuffled(IgraphGenerator("Watts_Strogatz", dim=1, size=job.n, nei=reach, p=p), job.n)
    return lambda rng: rng.permuted(ring(rng), axis=1)  # each edge's direction, where it counts, is random


def chung_lu(job: Job) -> DrawEdges:
    return _by_weights(job.degrees, "original")


def soft_cm(job: Job) -> DrawEdges:
    """Nodes `u` and `v` are linked with odds x_u·y_v, such that every expected degree is the observed one."""
    # igraph's odds are w_u·w_v / Σw, and it cuts weights down to whole numbers. So scale them up, and let one more
    # node, whose edges are thrown away, bring the sum to the square of that scale.
    weights = np.rint(fit_multipliers(job.degrees) * _SCALE).astype(np.int64)
    padded = _by_weights(np.column_stack([weights, _SCALE**2 - weights.sum(axis=1)]), "maxent")

    def draw(rng: np.random.Generator) -> Ints:
        edges = padded(rng)
        return edges[np.maximum(*edges.T) < job.n]

    return draw


def _by_weights(weights: Ints, variant: str) -> DrawEdges:
    sides = dict(zip(("out", "in_"), weights.tolist(), strict=False))
    return IgraphGenerator("Chung_Lu", **sides, loops=False, variant=variant)


def _shuffled(draw_edges: DrawEdges, n: int) -> DrawEdges:
    """Give the nodes their places at random, or their order would tie age or position to the strata."""

    def draw(rng: np.random.Generator) -> Ints:
        return rng.permutation(n).astype(np.int32)[draw_edges(rng)]

    return draw
