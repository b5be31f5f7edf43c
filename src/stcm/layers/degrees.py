"""People's degrees in all layers at once."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from stcm.arrays import MAX_DEGREE, Floats, Ints, counts, weights
from stcm.errors import StcmError
from stcm.generation.planning.degrees import Supports, draw_degrees
from stcm.runtime.tasks import Workers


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

    def draw(self, strata: Ints, rng: np.random.Generator, workers: Workers) -> list[Ints]:
        """For each layer, each node's degree."""
        # Number the rows of all strata in one run, and draw a number as if it were a degree.
        bounds = np.cumsum([0, *map(len, self.rows)])
        cumulative = np.concatenate([shares.cumsum() for shares in self.weights])
        numbers = Supports(bounds[:-1], bounds[1:], np.arange(bounds[-1], dtype=np.int32), cumulative)
        drawn = draw_degrees(numbers, strata, rng, workers).astype(np.intp)
        return [column.take(drawn) for column in np.concatenate(self.rows).T]
