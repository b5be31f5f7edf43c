"""Weigh a sample again so that it has given totals."""

import numpy as np

from stcm.arrays import Floats

_NEWTON_STEPS = 60


def raked(weights: Floats, features: Floats, wanted: Floats) -> Floats | None:
    """The weights nearest to these, in Kullback–Leibler divergence, under which the `features` add up as `wanted`.

    `None` if there are none. They are rounded, since their last digits can depend on the threads of BLAS.
    """
    scale = np.sqrt(weights @ features**2) + 1e-12
    features, wanted = features / scale, wanted / scale
    for _ in range(_NEWTON_STEPS):
        gap = wanted - weights @ features
        if np.abs(gap).max() < 1e-7:
            return weights.round(11)
        step = features @ np.linalg.lstsq((features.T * weights) @ features, gap, rcond=1e-12)[0]
        weights = weights * np.exp(step / max(step.max(), -step.min() / 20, 1))
    return None
