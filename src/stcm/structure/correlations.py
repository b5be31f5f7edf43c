"""How the two ends of an edge go together."""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.structure.projection import Projection


def standardised(degree: Ints) -> Floats:
    """Each node's degree as a z-score among the ends of edges; all 0 if they are equal.

    An assortativity is the mean over the edges of the product of these scores.
    """
    weight = degree / max(degree.sum(), 1)
    centred = degree - (weight * degree).sum()
    spread = np.sqrt((weight * centred**2).sum())
    return centred / spread if spread > 1e-6 else np.zeros(len(degree))


def assortativity(graph: Projection) -> float:
    """The correlation of the degrees at the two ends of a link, or 0 where all are equal."""
    score, (u, v) = standardised(graph.degree), graph.links()
    return float((score[u] * score[v]).sum() / max(len(u), 1))


def out_in_scores(arcs: Ints, n: int) -> tuple[Floats, Floats]:
    return standardised(np.bincount(arcs[:, 0], minlength=n)), standardised(np.bincount(arcs[:, 1], minlength=n))


def out_in_assortativity(arcs: Ints, n: int) -> float:
    """The correlation of an arc's source's out-degree with its target's in-degree, or 0 where either is constant."""
    out, into = out_in_scores(arcs, n)
    return float((out[arcs[:, 0]] * into[arcs[:, 1]]).sum() / max(len(arcs), 1))


def mutual_partners(graph: Projection) -> Ints:
    """For each node, the neighbours that it is linked with both ways."""
    mutual, (u, v) = graph.mutual(), graph.links()
    return np.bincount(np.concatenate([u[mutual], v[mutual]]), minlength=len(graph.degree))


def reciprocity(graph: Projection) -> float:
    """The share of arcs whose opposite is there too."""
    pairs = int(np.count_nonzero(graph.mutual()))
    return 2 * pairs / max(len(graph.other) + pairs, 1)
