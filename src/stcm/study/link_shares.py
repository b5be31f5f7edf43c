"""The quantity of the paper's Figures 4 and 14."""

from typing import Any

import numpy as np

from stcm.arrays import Floats, Ints

LIMITS = np.linspace(0, 1, 51)


def cumulative_link_shares(links: Any, strata: Ints) -> Floats:
    """At `[a, b, i]`, the share of `a`'s linked nodes that have at most `LIMITS[i]` of their links with `b`.

    `links` is a sparse nodes × strata table, of counts or of shares.
    """
    count, totals = links.shape[1], links.sum(axis=1)
    result = np.zeros((count, count, len(LIMITS)))
    for b in range(count):
        column = links[:, [b]].toarray()[:, 0]
        for a in range(count):
            nodes = (strata == a) & (totals > 0)
            shares = np.sort(column[nodes] / totals[nodes])
            result[a, b] = shares.searchsorted(LIMITS + 1e-9) / max(len(shares), 1)
    return result
