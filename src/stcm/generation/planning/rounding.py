"""Round a table of expected stubs to whole edges while keeping its margins."""

from collections import Counter
from itertools import pairwise

import numpy as np

from stcm.arrays import Flags, Floats, Ints
from stcm.generation.planning.balance import margins, scale_towards
from stcm.runtime.jit import kernel


def round_table(expected: Floats, totals: Ints, flexible: Flags, directed: bool) -> Ints:
    """A table near `expected` whose margins are `totals`. Where they cannot all be, the `flexible` ones give way.

    The result depends on no seed. If undirected, it is symmetric with an even diagonal.
    """
    for _ in range(16):
        expected = scale_towards(expected, totals.astype(np.float64), directed)
        if np.abs(margins(expected, directed) - totals).max() < 0.1:
            break
    step = np.ones(expected.shape, np.int8)
    np.fill_diagonal(step, 1 if directed else 2)
    edges = expected / step
    table = (edges + 1e-9).astype(np.int64)
    order = _rounding_order(edges - table, directed)
    table *= step
    gap = totals - margins(table, directed).astype(np.int64)
    _round_up(table, gap, order)
    for may_give_way in (np.zeros_like(flexible), flexible):
        for neighbours_only in (True, False):
            if gap[~may_give_way].any():
                _close_gaps(table, gap, expected, may_give_way, neighbours_only)
    return table


def _rounding_order(fractions: Floats, directed: bool) -> Ints:
    """Pareto sampling: a cell comes early with a chance near its fraction, so many small cells keep their sum."""
    cells = np.flatnonzero(fractions > 1e-9 if directed else np.triu(fractions > 1e-9))
    fraction, luck = fractions.ravel()[cells], np.random.default_rng(0).random(len(cells))
    against = luck * (1 - fraction)
    key = against / (against + fraction * (1 - luck))
    return cells[np.argsort((key * 65535).astype(np.uint16), kind="stable")]


@kernel
def _round_up(table: Ints, gap: Ints, order: Ints) -> None:
    for cell in order:
        a, b = cell // len(table), cell % len(table)
        column = len(gap) - len(table) + b
        if gap[a] > (a == column) and gap[column] > 0:
            table[a, b] += 1
            table[b, a] += column == b  # the other end of an undirected edge
            gap[a] -= 1
            gap[column] -= 1


def _close_gaps(table: Ints, gap: Ints, expected: Floats, may_give_way: Flags, neighbours_only: bool) -> None:
    """Carry each gap along paths of cells that gain and lose an edge in turn, to a margin that can take it."""
    parent, stack = np.empty((2, 2 * len(table)), np.int64)
    for sign in (1, -1):
        parent.fill(-1)
        for start in np.flatnonzero((sign * gap > 0) & ~may_give_way).tolist():
            while sign * gap[start] > 0:
                end = _find_path(table, gap, expected, may_give_way, neighbours_only, start, sign, parent, stack)
                if end < 0:
                    break  # what the search reached stays marked, since it leads nowhere
                moved = _use_path(table, gap, parent, end, sign, neighbours_only)
                parent.fill(-1)
                if not moved:
                    break


@kernel
def _find_path(
    table: Ints,
    gap: Ints,
    expected: Floats,
    may_give_way: Flags,
    neighbours_only: bool,
    start: int,
    sign: int,
    parent: Ints,
    stack: Ints,
) -> int:
    """Search over rows, then columns. With `neighbours_only`, cells stay next to their expected values."""
    count = len(table)
    stack[0], parent[start], size = start, start, 1
    while size:
        size -= 1
        line = stack[size]
        change = sign if (line < count) == (start < count) else -sign
        for other in range(count):
            a, b, reached = (line, other, count + other) if line < count else (other, line - count, other)
            if parent[reached] >= 0 or expected[a, b] == 0 or table[a, b] + change < 0:
                continue
            if neighbours_only and change * (expected[a, b] - table[a, b]) <= 0:
                continue
            parent[reached] = line
            margin = reached % len(gap)
            if may_give_way[margin] or change * gap[margin] > (margin == start):
                return reached
            stack[size] = reached
            size += 1
    return -1


def _use_path(table: Ints, gap: Ints, parent: Ints, end: int, sign: int, one_edge: bool) -> bool:
    path = [end]
    while parent[path[-1]] != path[-1]:
        path.append(int(parent[path[-1]]))
    changes: Counter[tuple[int, int]] = Counter()
    for step, lines in enumerate(pairwise(reversed(path))):
        a, b = min(lines), max(lines) - len(table)
        changes[a, b] += sign * (-1) ** step
        if len(gap) == len(table):
            changes[b, a] += sign * (-1) ** step
    wanted = 1 if one_edge else max(1, min(abs(gap[path[-1]]), abs(gap[end % len(gap)])) // 2)
    times = min([wanted] + [table[cell] // -change for cell, change in changes.items() if change < 0])
    for (a, b), change in changes.items():
        table[a, b] += times * change
        gap[a] -= times * change
        if len(gap) > len(table):
            gap[len(table) + b] -= times * change
    return bool(times)
