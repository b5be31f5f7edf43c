"""People's degrees in all layers at once."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from stcm.arrays import MAX_DEGREE, Floats, Ints, counts, weights
from stcm.errors import StcmError
from stcm.generation.planning.degrees import Supports, draw_degrees
from stcm.layers.raking import raked
from stcm.runtime.tasks import Workers

_SLACKS = (0.01, 0.025, 0.04, 0.08)  # how far a correlation may stay from the survey's


class JointDegrees(NamedTuple):
    """For each stratum, the combinations of degrees that occur, with a column for each layer, and their weights."""

    rows: list[Ints]
    weights: list[Floats]

    @classmethod
    def of_diaries(cls, degrees: Ints, strata: Ints, weight: Floats, count: int) -> Self:
        joint = cls([], [])
        for stratum in range(count):
            rows, same = np.unique(degrees[strata == stratum], axis=0, return_inverse=True)
            totals = np.bincount(same.ravel(), weight[strata == stratum])
            joint.rows.append(rows.astype(np.int32))
            joint.weights.append(totals / totals.sum())
        return joint

    @classmethod
    def from_json(cls, content: Iterable[dict[str, Any]]) -> Self:
        joint = cls([], [])
        for stratum in content:
            rows, shares = counts(stratum["degrees"], "degrees", 2).T, weights(stratum["weights"], "weights", 1)
            if len(rows) != len(shares) or not np.isclose(shares.sum(), 1) or rows.max() > MAX_DEGREE:
                raise StcmError("Each stratum's joint degrees need weights that sum to 1, one for each combination.")
            joint.rows.append(rows)
            joint.weights.append(shares)
        return joint

    def to_json(self) -> list[dict[str, Any]]:
        return [{"degrees": rows.T.tolist(), "weights": shares.tolist()} for rows, shares in zip(*self, strict=True)]

    def distributions(self, layers: list[int]) -> list[Floats]:
        """Each stratum's distribution of the degree in these layers together."""
        pairs = zip(*self, strict=True)
        return [np.bincount(rows[:, layers].sum(axis=1), shares).astype(np.float64) for rows, shares in pairs]

    def correlations(self, shares: Floats) -> Floats:
        """Layers × layers, in a population with these `shares` of the strata; 0 where a degree never varies."""
        rows = np.concatenate(self.rows).astype(np.float64)
        return _correlations(rows, np.zeros_like(rows), self._in_population(shares))[0]

    def for_balance(self, shares: Floats, factors: Floats, means: Floats) -> tuple[Self, float]:
        """Weights under which the layers' degrees keep their correlations once they are balanced; and the gap left.

        Balancing scales each stratum's degrees in each layer by `factors`, to these `means`, which would move the
        correlations. The new weights keep each stratum's mean and zeros, and each layer's variance.
        """
        stratum = np.repeat(np.arange(len(shares)), list(map(len, self.rows)))
        rows, weight, is_poisson = np.concatenate(self.rows), self._in_population(shares), np.isinf(factors)[stratum]
        degrees = np.where(is_poisson, means[stratum], rows * np.where(is_poisson, 0, factors[stratum]))
        noise = np.where(is_poisson, degrees, degrees % 1 * (1 - degrees % 1))
        reached, standard = _correlations(degrees, noise, weight)
        a, b = np.triu_indices(rows.shape[1], 1)
        gaps = (self.correlations(shares) - reached)[a, b]
        own = np.column_stack([np.ones(len(rows)), rows, rows > 0])
        kept = (own[:, None] * np.eye(len(shares))[stratum][:, :, None]).reshape(len(rows), -1)
        features = np.hstack([kept, (degrees - weight @ degrees) ** 2 + noise, standard[:, a] * standard[:, b]])
        worst = float(np.abs(gaps).max(initial=0))
        # A small survey may lack the combinations for a close match.
        for slack in (slack for slack in _SLACKS if slack < worst):
            wanted = weight @ features
            wanted[-len(gaps) :] += gaps - np.clip(gaps, -slack, slack)
            if (tilted := raked(weight, features, wanted)) is not None:
                parts = np.split(tilted, np.flatnonzero(np.diff(stratum)) + 1)
                pairs = zip(parts, self.weights, strict=True)
                return self._replace(weights=[new / new.sum() if new.any() else old for new, old in pairs]), slack
        return self, worst

    def _in_population(self, shares: Floats) -> Floats:
        return np.concatenate([share * own for share, own in zip(shares, self.weights, strict=True)])

    def draw(self, strata: Ints, rng: np.random.Generator, workers: Workers) -> list[Ints]:
        """For each layer, each node's degree."""
        # Number the rows of all strata in one run, and draw a number as if it were a degree.
        bounds = np.cumsum([0, *map(len, self.rows)])
        cumulative = np.concatenate([shares.cumsum() for shares in self.weights])
        numbers = Supports(bounds[:-1], bounds[1:], np.arange(bounds[-1], dtype=np.int32), cumulative)
        drawn = draw_degrees(numbers, strata, rng, workers).astype(np.intp)
        return workers.map("Drawing degrees", np.take, [(column, drawn) for column in np.concatenate(self.rows).T])


def _correlations(degrees: Floats, noise: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The correlations of the columns, each of which has independent `noise` of this variance; and their z-scores."""
    centred = degrees - weight @ degrees
    spread = np.sqrt(weight @ (centred**2 + noise))
    standard = centred / np.where(spread > 1e-9, spread, np.inf)
    return (standard.T * weight) @ standard, standard
