"""Whole numbers of nodes from shares."""

import numpy as np

from stcm.arrays import Floats, Ints


def largest_remainder(shares: Floats, total: int) -> Ints:
    """Ties go to the earlier stratum."""
    quotas = shares * (total / shares.sum())
    sizes = quotas.astype(np.int64)
    sizes[np.argsort((sizes - quotas).round(9), kind="stable")[: total - sizes.sum()]] += 1
    return sizes
