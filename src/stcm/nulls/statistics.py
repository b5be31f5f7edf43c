"""The statistics that a null test can use: built-in ones by name, and users' functions."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from stcm.analysis.measures import FIGURES, Measures, measure
from stcm.errors import StcmError
from stcm.network import Network

Statistic = str | Callable[[Network], Any]
Statistics = Statistic | Iterable[Statistic] | Mapping[str, Statistic]

_BUILT_IN = (*FIGURES, "triad_census", "strata_edges")
_MOST_PAIRED_STRATA = 200


def _strata_edges(measures: Measures) -> dict[str, int]:
    labels, table, link = measures.labels, measures.network.edge_table().tolist(), "→" if measures.directed else "–"
    if len(labels) > _MOST_PAIRED_STRATA:
        raise StcmError(f"strata_edges takes at most {_MOST_PAIRED_STRATA} strata, and there are {len(labels):,}.")
    pairs = np.ndindex(len(labels), len(labels))
    return {f"{labels[a]} {link} {labels[b]}": table[a][b] for a, b in pairs if measures.directed or a <= b}


def choose(statistics: Statistics | None, directed: bool) -> dict[str, Statistic]:
    """The statistics under their names."""
    if statistics is None:
        statistics = ["triangles", "clustering", "assortativity"] + ["reciprocity"] * directed
    if isinstance(statistics, str) or not isinstance(statistics, Iterable):
        statistics = [statistics]
    chosen: dict[str, Statistic] = {}
    for given, statistic in statistics.items() if isinstance(statistics, Mapping) else ((None, s) for s in statistics):
        if not callable(statistic) and statistic not in _BUILT_IN:
            known = ", ".join(_BUILT_IN)
            raise StcmError(f"{statistic!r} is no statistic. Give a function of a Network, or one of: {known}.")
        name = str(given or (statistic if isinstance(statistic, str) else getattr(statistic, "__name__", "function")))
        if chosen.setdefault(name, statistic) != statistic:
            raise StcmError(f"Two statistics are named {name!r}. Give a mapping from names to statistics.")
    if not chosen:
        raise StcmError("Give at least one statistic.")
    return chosen


def evaluate(chosen: dict[str, Statistic], network: Network, threads: int | None) -> dict[str, float]:
    """Each statistic's value. One that gives a mapping or a list has a value for each entry."""
    measures, values = measure(network, threads=threads), {}
    for name, statistic in chosen.items():
        if callable(statistic):
            result = statistic(network)
        else:
            result = _strata_edges(measures) if statistic == "strata_edges" else getattr(measures, statistic)
        if isinstance(result, list | tuple) or (isinstance(result, np.ndarray) and result.ndim):
            result = dict(enumerate(result))
        entries = {f"{name}[{key}]": x for key, x in result.items()} if isinstance(result, Mapping) else {name: result}
        for entry, value in entries.items():
            if not isinstance(value, numbers.Real | np.bool_) or not np.isfinite(float(value)):
                raise StcmError(
                    f"The statistic {entry} gave {value!r}, but must give a finite number for every network."
                )
            values[entry] = int(value) if isinstance(value, numbers.Integral) else float(value)
    return values
