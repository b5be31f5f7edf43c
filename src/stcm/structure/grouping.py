"""A counting sort."""

import numpy as np

from stcm.arrays import Ints
from stcm.runtime.jit import kernel


def group_by(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """`start` and `order`, such that the places with the key `k` (int32) are `order[start[k] : start[k + 1]]`."""
    start, order = np.zeros(count + 2, np.int64), np.empty(len(keys), np.int64)
    _sort(keys, start, order)
    return start[:-1], order


@kernel
def _sort(keys: Ints, start: Ints, order: Ints) -> None:
    for key in keys:
        start[key + 2] += 1
    for i in range(1, len(start)):
        start[i] += start[i - 1]
    for i in range(len(keys)):
        order[start[keys[i] + 1]] = i
        start[keys[i] + 1] += 1
