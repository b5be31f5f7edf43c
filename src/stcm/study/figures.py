"""The paper's Figures 2 to 22, each with its data."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from stcm.models.distribution import DistributionModel
from stcm.reports.canvas import add_legend, line_style, panels
from stcm.reports.plots import plot_degrees, plot_mixing
from stcm.study.grid import BLOGS, METHODS, POLYMOD, Cell
from stcm.study.laws import fit_tail
from stcm.study.link_shares import LIMITS
from stcm.study.results import OBSERVED, QUANTITIES, Results, name_of
from stcm.study.trends import plot_trend

CASES = {POLYMOD: "POLYMOD", BLOGS: "Blogs"}
_SHAPE = ("transitivity", "clustering", "degree_clustering_correlation", "diameter", "mean_distance")
TRENDS = {
    POLYMOD: list(zip((5, 6, 6, 7, 8, 9, 10, 11), ("mean_degree", "seconds", "edges_lost", *_SHAPE), strict=True)),
    BLOGS: list(enumerate(("mean_degree", "edges_lost", *_SHAPE, "seconds"), 15)),
}

Rows = list[dict[str, Any]]


class Exhibit(NamedTuple):
    """A plot. Some of the paper's figures take two."""

    number: int
    """In the paper."""
    case: str
    name: str
    title: str
    plot: Figure
    rows: Rows

    @property
    def file_name(self) -> str:
        return f"figure-{self.number:02}-{self.case}-{self.name.replace('_', '-')}"

    @property
    def data(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, infer_schema_length=None)


def exhibits(results: Results) -> Iterator[Exhibit]:
    people = _at_p_zero(results, POLYMOD)
    yield Exhibit(2, POLYMOD, "mixing", "Mixing", *_mixing(people, False))
    yield Exhibit(2, POLYMOD, "shares", "Age groups", *_shares(people))
    yield Exhibit(3, POLYMOD, "degrees", "Degrees", _plot_tails(people), _degree_rows(people, False))
    yield Exhibit(4, POLYMOD, "link_shares", "Shares of each node's links", *_link_shares(results, POLYMOD, False))
    yield from _trends(results, POLYMOD)
    blogs, sides = _at_p_zero(results, BLOGS), {"out": False, "in": True}
    for side, inward in sides.items():
        yield Exhibit(12, BLOGS, f"{side}_mixing", "Mixing", *_mixing(blogs, inward))
    for side, inward in sides.items():
        plot = plot_degrees(_named(blogs), strata=True, inward=inward)
        plot.set_size_inches(9, 3.6)
        yield Exhibit(13, BLOGS, f"{side}_degrees", "Degrees", plot, _degree_rows(blogs, inward))
    for side, inward in sides.items():
        title = "Shares of each node's links"
        yield Exhibit(14, BLOGS, f"{side}_link_shares", title, *_link_shares(results, BLOGS, inward))
    yield from _trends(results, BLOGS)


def _at_p_zero(results: Results, case: str) -> dict[Cell, DistributionModel]:
    shown = (OBSERVED, *METHODS, "cm", "dcsbm", "ghypeg")
    return {cell: model for cell, model in results.pooled(case).items() if not cell.p and cell.model in shown}


def _named(models: dict[Cell, DistributionModel]) -> dict[str, DistributionModel]:
    return {name_of(cell): model for cell, model in models.items()}


def _columns(cell: Cell) -> dict[str, Any]:
    return {"model": cell.model, "size": cell.size or None, "p": cell.p}


def _trends(results: Results, case: str) -> Iterator[Exhibit]:
    observed = results.observed(case)
    for number, quantity in TRENDS[case]:
        values = results.values[quantity]
        rows = [_columns(cell) | value._asdict() for cell, value in values.items() if cell.case == case]
        rows += [{"model": OBSERVED, "mean": observed.get(quantity)}] * (quantity in observed)
        yield Exhibit(number, case, quantity, QUANTITIES[quantity], plot_trend(results, case, quantity), rows)


def _mixing(models: dict[Cell, DistributionModel], inward: bool) -> tuple[Figure, Rows]:
    rows = [
        _columns(cell) | {"stratum": model.labels[a], "other": model.labels[b], "share": share}
        for cell, model in models.items()
        for (a, b), share in np.ndenumerate(getattr(model, "in_mixing" if inward else "mixing"))
    ]
    return plot_mixing(_named(models), inward=inward), rows


def _shares(models: dict[Cell, DistributionModel]) -> tuple[Figure, Rows]:
    figure, (panel,) = panels("Each stratum's share of the nodes", size=(7.5, 2.5))
    rows, width = [], 0.8 / len(models)
    for number, (cell, model) in enumerate(models.items()):
        places = np.arange(len(model.labels))
        panel.bar(places - 0.4 + width * (number + 0.5), model.shares, width, color=line_style(number)["color"])
        panel.set_xticks(places, model.labels)
        rows += [_columns(cell) | {"stratum": a, "share": x} for a, x in zip(model.labels, model.shares, strict=True)]
    panel.set_ylabel("Share of nodes")
    add_legend(figure, _named(models))
    return figure, rows


def _degree_rows(models: dict[Cell, DistributionModel], inward: bool) -> Rows:
    return [
        _columns(cell) | {"stratum": label, "degree": degree, "share": shares[degree]}
        for cell, model in models.items()
        for label, shares in zip(model.labels, (inward and model.in_degrees) or model.degrees, strict=True)
        for degree in np.flatnonzero(shares).tolist()
    ]


def _plot_tails(models: dict[Cell, DistributionModel]) -> Figure:
    observed, *_ = models.values()
    figure, axes = panels("Degrees by age group, with the fitted tail", len(observed.labels), 3, (3.2, 2.4), share=True)
    for stratum, (panel, label) in enumerate(zip(axes, observed.labels, strict=True)):
        for number, model in enumerate(models.values()):
            shares = model.degrees[stratum]
            panel.plot(np.flatnonzero(shares), shares[shares > 0], **line_style(number))
        shares = observed.degrees[stratum]
        if line := fit_tail(shares):
            tail = np.array([shares.argmax(), len(shares) - 1])
            panel.plot(tail, np.exp(line.intercept + line.slope * tail), color="grey", linewidth=3, alpha=0.5)
            label += f": λ={-line.slope:.3f}, R²={line.r_squared:.2f}"
        panel.set_title(label, fontsize=10)
        panel.set(yscale="log", xlabel="Degree")
    figure.supylabel("Share of nodes", fontsize=10)
    add_legend(figure, _named(models))
    return figure


def _link_shares(results: Results, case: str, inward: bool) -> tuple[Figure, Rows]:
    labels = next(iter(results.pooled(case).values())).labels
    curves = {cell: sides[int(inward)] for cell, sides in results.link_shares(case).items()}
    count, rows = len(labels), []
    size = (9.5 / count, min(2.2, 7 / count))
    figure, axes = panels("Cumulative distributions of shares of links", count**2, count, size, share=True)
    for panel, (a, b) in zip(axes, np.ndindex(count, count), strict=True):
        for number, (cell, curve) in enumerate(curves.items()):
            panel.step(LIMITS, curve[a, b], where="post", **line_style(number))
            pair = _columns(cell) | {"stratum": labels[a], "other": labels[b]}
            points = zip(LIMITS.round(9), curve[a, b], strict=True)
            rows += [pair | {"link_share": limit, "cumulative": share} for limit, share in points]
        panel.set_title(f"{labels[a]} {'←' if inward else '→'} {labels[b]}", fontsize=9)
        panel.label_outer()
    figure.supxlabel("Share of a node's links", fontsize=10)
    figure.supylabel("Cumulative share of nodes", fontsize=10)
    add_legend(figure, map(name_of, curves))
    return figure, rows
