"""The paper's three fitted laws, each a straight line by least squares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stcm.arrays import Floats
from stcm.study.grid import BLOGS, METHODS, P_VALUES, POLYMOD
from stcm.study.results import OBSERVED, PUBLISHED, Results

TAIL, CLUSTERING, TRANSITIVITY, TIME = "tail_lambda", "clustering_alpha", "transitivity_alpha", "time_exponent"


class Line(NamedTuple):
    slope: float
    intercept: float
    r_squared: float


class Law(NamedTuple):
    law: str
    case: str
    model: str
    at: str | int | float
    """The stratum of a tail, the size of an α, or the p of an exponent of time."""
    value: float
    r_squared: float


def fit_line(x: Floats, y: Floats) -> Line | None:
    if len(x) < 2:
        return None
    slope, intercept = np.polyfit(x, y, 1)
    residual, total = ((y - slope * x - intercept) ** 2).sum(), ((y - y.mean()) ** 2).sum()
    return Line(float(slope), float(intercept), float(1 - residual / total) if total else 1.0)


def fit_tail(shares: Floats) -> Line | None:
    """ln P(k) against k, over the degrees that occur from the commonest up."""
    degrees = np.flatnonzero(shares)
    tail = degrees[degrees >= shares.argmax()]
    return fit_line(tail.astype(np.float64), np.log(shares[tail]))


def fit_power(x: Sequence[float], y: Sequence[float]) -> Line | None:
    """ln y against ln x, where both exist."""
    points = np.array([x, y], np.float64)
    return fit_line(*np.log(points[:, (points > 0).all(axis=0)]))


def fit_laws(results: Results) -> list[Law]:
    laws = []
    for cell, model in results.pooled(POLYMOD).items():
        if cell.model == OBSERVED or cell.p == 0:
            for label, shares in zip(model.labels, model.degrees, strict=True):
                if line := fit_tail(shares):
                    laws.append(Law(TAIL, POLYMOD, cell.model, label, -line.slope, line.r_squared))
    for case in (POLYMOD, BLOGS):
        sizes = results.grid.sizes(case)
        for law, quantity in ((CLUSTERING, "clustering"), (TRANSITIVITY, "transitivity")):
            for size in sizes:
                for name in (PUBLISHED, *METHODS):
                    values = results.values[quantity].items()
                    means = {cell.p or 0: value.mean for cell, value in values if cell[:3] == (case, name, size)}
                    if line := fit_power(list(means), list(means.values())):
                        laws.append(Law(law, case, name, size, line.slope, line.r_squared))
        for p in P_VALUES:
            for name in METHODS:
                if line := fit_power(sizes, [results.mean("seconds", case, name, size, p) for size in sizes]):
                    laws.append(Law(TIME, case, name, p, line.slope, line.r_squared))
    return laws
