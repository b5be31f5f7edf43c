"""Ages in whole years."""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.generation.planning.apportion import largest_remainder

_LIFESPAN = 100  # where an open band of ages has thinned out to nobody


def years_in_groups(starts: Floats, stops: Floats, people: Floats, limits: Floats) -> Floats:
    """Age groups × years of age: how each group's people are shared among the years, from their numbers in bands.

    A band is spread evenly. An open one thins out steadily, since few are as old as its end.
    """
    top = int(max(_LIFESPAN, starts.max() + 1, stops[np.isfinite(stops)].max(initial=0), limits[-1] + 1))
    cuts = np.union1d(np.arange(top + 1), limits[limits > 0])
    is_open = np.isinf(stops)
    passed = np.clip((cuts - starts[:, None]) / (np.where(is_open, top, stops) - starts)[:, None], 0, 1)
    passed[is_open] = 1 - (1 - passed[is_open]) ** 2
    between = np.einsum("b,bc->c", people, np.diff(passed))
    group = np.searchsorted(limits, cuts[:-1], side="right") - 1
    table = np.zeros((len(limits), top))
    np.add.at(table, (group[group >= 0], cuts[:-1].astype(np.int64)[group >= 0]), between[group >= 0])
    empty = ~table.any(axis=1)
    table[empty, np.maximum(limits[empty], 0).astype(np.int64)] = 1
    return table / table.sum(axis=1, keepdims=True)


def node_ages(years: list[Floats], sizes: Ints) -> Ints:
    """Stratum after stratum, each from young to old, with each year's share met to within one node."""
    quotas = (largest_remainder(shares, size) for shares, size in zip(years, sizes.tolist(), strict=True))
    return np.concatenate([np.repeat(np.arange(len(quota), dtype=np.int32), quota) for quota in quotas])
