"""Fit the soft configuration model."""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.runtime.progress import progress
from stcm.runtime.tasks import spans

_MOST_ROUNDS = 2000  # a node that is linked to all others has no finite multiplier, and only comes near
_TOLERANCE = 1e-5
_POINTS = 512


def fit_multipliers(degrees: Ints) -> Floats:
    """Each node's exp(−λ), in rows like those of `degrees`. Nodes with the same degrees are fitted as one."""
    _, first, kind, nodes = np.unique(
        degrees[0].astype(np.int64) << 32 | degrees[-1], return_index=True, return_inverse=True, return_counts=True
    )
    wanted = degrees[:, first]
    x = wanted / np.sqrt(degrees[0].sum())
    for done in range(_MOST_ROUNDS):
        progress("Fitting the soft configuration model", done / _MOST_ROUNDS)
        expected = np.array([_expected_degrees(own, other, nodes) for own, other in zip(x, x[::-1], strict=True)])
        ratio = np.divide(wanted, expected, out=np.ones_like(x), where=wanted > 0)
        if np.abs(ratio - 1).max() < _TOLERANCE:
            break
        x *= np.sqrt(ratio)  # both ends of an edge take the step
    return x[:, kind]


def _expected_degrees(own: Floats, other: Floats, nodes: Ints) -> Floats:
    """The sum over all partners is smooth in `own`, so where that has many values it is interpolated between a few."""
    linked = own > 0
    points = np.unique(own[linked])
    if len(points) > _POINTS:
        points = np.geomspace(points[0], points[-1], _POINTS)
    sums = sum(_chance(np.outer(points, other[a:b])) @ nodes[a:b] for a, b in spans(len(other), 2048))
    total = np.zeros(len(own))
    total[linked] = np.exp(np.interp(np.log(own[linked]), np.log(points), np.log(sums)))
    return total - _chance(own * other)  # no node is its own partner


def _chance(odds: Floats) -> Floats:
    return odds / (1 + odds)
