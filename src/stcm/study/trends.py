"""The figures that show one quantity against size and against p, with the two methods side by side."""

from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from stcm.reports.canvas import panels
from stcm.study.claims import size_text
from stcm.study.grid import EXACT_OBSERVED, METHODS, P_VALUES, PAPER, POLYMOD, WITHOUT_P, Cell
from stcm.study.results import NAMES, OBSERVED, PUBLISHED, QUANTITIES, Results

_MOST_SIZES = 6
_RIVALS = {"cm": "#d55e00", "dcsbm": "#d55e00", "ghypeg": "#cc79a7", EXACT_OBSERVED: "#e69f00"}
_RINGS: dict[str, Any] = {"marker": "o", "markersize": 8, "markerfacecolor": "none", "linestyle": "none"}


def plot_trend(results: Results, case: str, quantity: str) -> Figure:
    values, sizes = results.values[quantity], results.grid.sizes(case)
    marked = sorted({sizes[round(place)] for place in np.geomspace(1, len(sizes), _MOST_SIZES) - 1})
    shown = sizes if len(sizes) <= _MOST_SIZES else marked
    figure, axes = panels(f"{QUANTITIES[quantity]} against size and p", 4, 2, (4.9, 2.7))
    figure.set_layout_engine(None)  # fixed margins halve the time, and line the figures up on the page
    figure.subplots_adjust(left=0.07, right=0.83, bottom=0.08, top=0.95, wspace=0.16, hspace=0.27)
    for left, right in (axes[:2], axes[2:]):
        right.sharey(left)

    def curve(panel: Axes, cells: Iterable[Cell], x: str, label: str, **style: Any) -> None:
        cells = list(cells)
        points = np.array([(getattr(cell, x), *values[cell][:2]) for cell in cells]).T
        panel.plot(*points[:2], marker=".", linewidth=1.3, label=label, **style)
        if quantity != "seconds":
            panel.vlines(points[0], points[1] - points[2], points[1] + points[2], color=style["color"], linewidth=0.8)
        theirs = [
            other for cell in cells if cell.model == PAPER and (other := cell._replace(model=PUBLISHED)) in values
        ]
        panel.plot([getattr(c, x) for c in theirs], [values[c].mean for c in theirs], color=style["color"], **_RINGS)

    for method, by_size, by_p in zip(METHODS, axes[:2], axes[2:], strict=True):
        for p, colour in zip(P_VALUES, _colours("viridis", len(P_VALUES)), strict=True):
            curve(by_size, (Cell(case, method, size, p) for size in sizes), "size", f"p={p:g}", color=colour)
        for model in WITHOUT_P[case]:
            if (method, model) != (PAPER, EXACT_OBSERVED):
                style = {"color": _RIVALS[model], "linestyle": "dashdot" if model == "ghypeg" else "dashed"}
                curve(by_size, (Cell(case, model, size, None) for size in sizes), "size", NAMES[model], **style)
        for size, colour in zip(shown, _colours("magma", len(shown)), strict=True):
            curve(by_p, (Cell(case, method, size, p) for p in P_VALUES), "p", size_text(case, size), color=colour)
        by_size.set(title=NAMES[method], xscale="log", xlabel="Nodes" if case == POLYMOD else "Copies")
        by_size.set_xticks(shown, [f"{size:,}" for size in shown])
        by_size.set_xticks([], minor=True)
        by_p.set(xlabel="p", xticks=P_VALUES)
    for panel in axes:
        if quantity in (observed := results.observed(case)):
            panel.axhline(observed[quantity], color="black", linestyle="dotted", linewidth=1.2, label=NAMES[OBSERVED])
        if quantity == "seconds":
            panel.set_yscale("log")
            panel.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
            panel.yaxis.set_major_formatter("{x:g}")
            panel.set_yticks([], minor=True)
    rings = any(cell[:2] == (case, PUBLISHED) for cell in values)
    for left, right in (axes[:2], axes[2:]):
        left.set_ylabel(QUANTITIES[quantity])
        handles = right.get_legend_handles_labels()[0] + [Line2D([], [], c="grey", label="authors", **_RINGS)] * rings
        right.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8, frameon=False)
    return figure


def _colours(name: str, count: int) -> list[Any]:
    return list(matplotlib.colormaps[name](np.linspace(0.05, 0.8, count)))
