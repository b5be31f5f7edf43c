"""What the paper says and what its authors' runs gave, each tested against the results."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stcm.study.grid import BLOGS, EXACT, PAPER, POLYMOD, Cell
from stcm.study.laws import TAIL, TIME, Law, fit_line
from stcm.study.results import OBSERVED, PUBLISHED, QUANTITIES, Results

TOLERANCE = 0.15  # the paper's prose gives round figures, read off its plots
STANDARD_ERRORS = 4
GOOD_FIT = 0.7
_ROUNDING = 1e-4  # of the authors' figures


class Claim(NamedTuple):
    figure: int
    paper_says: str
    measured: str
    agrees: bool


class _Stated(NamedTuple):
    """A number in the paper's prose. A size of `None` stands for large networks."""

    figure: int
    case: str
    quantity: str
    size: int | None
    p: float
    value: float


_STATED = (
    _Stated(6, POLYMOD, "edges_lost", 1000, 0, 0.09),
    _Stated(6, POLYMOD, "edges_lost", None, 0, 0.085),
    _Stated(7, POLYMOD, "transitivity", None, 0, 0.03),
    _Stated(7, POLYMOD, "transitivity", None, 1, 0.23),
    _Stated(8, POLYMOD, "clustering", None, 0, 0.03),
    _Stated(8, POLYMOD, "clustering", None, 1, 0.40),
    _Stated(10, POLYMOD, "diameter", None, 0, 7),
    _Stated(10, POLYMOD, "diameter", None, 1, 10),
    _Stated(16, BLOGS, "edges_lost", 1, 0, 0.003),
    _Stated(16, BLOGS, "edges_lost", 1, 1, 0.07),
    _Stated(18, BLOGS, "clustering", 1, 0, 0.38),
    _Stated(18, BLOGS, "clustering", None, 0, 0.03),
    _Stated(18, BLOGS, "clustering", 1, 1, 0.53),
    _Stated(18, BLOGS, "clustering", None, 1, 0.50),
    _Stated(20, BLOGS, "diameter", 1, 0, 4),
    _Stated(20, BLOGS, "diameter", 5, 0, 5),
    _Stated(20, BLOGS, "diameter", None, 0, 6),
)
_LARGE = {POLYMOD: 10_000, BLOGS: 15}
_BLOGS_AS_STATED = ((15, "mean_degree", 31), (17, "transitivity", 0.197), (18, "clustering", 0.21))
_TIME_EXPONENT = 2.2


def check_claims(results: Results, laws: list[Law]) -> list[Claim]:
    """Those that the grid reaches, by figure."""
    claims = [*_numbers(results), *_laws(results, laws), *_trends(results), *_rivals(results)]
    return sorted(claims, key=lambda claim: claim.figure)


def against_published(results: Results, case: str, quantity: str) -> dict[Cell, bool]:
    """For each cell that the authors ran, whether the published procedure gave the same mean here."""
    agreement, values = {}, results.values[quantity]
    for cell, theirs in values.items():
        if (cell.case, cell.model) == (case, PUBLISHED):
            ours = values[cell._replace(model=PAPER)]
            variance = np.average([ours.sd**2, theirs.sd**2], weights=[ours.runs - 1, theirs.runs - 1])
            error = math.sqrt(variance * (1 / ours.runs + 1 / theirs.runs))
            agreement[cell] = abs(ours.mean - theirs.mean) <= STANDARD_ERRORS * error + _ROUNDING
    return agreement


def size_text(case: str, size: int) -> str:
    return f"{size:,} nodes" if case == POLYMOD else f"{size:,} {'copy' if size == 1 else 'copies'}"


def _near(value: float, stated: float) -> bool:
    return abs(value - stated) <= TOLERANCE * abs(stated)


def _numbers(results: Results) -> Iterator[Claim]:
    for figure, case, quantity, given_size, p, stated in _STATED:
        sizes = results.grid.sizes(case)
        size = given_size or max(sizes[-1], _LARGE[case])
        if size in sizes:
            paper, exact = (results.mean(quantity, case, method, size, p) for method in (PAPER, EXACT))
            where = f"at {size_text(case, size)}" if given_size else "in large networks"
            says = f"{QUANTITIES[quantity]} is about {stated:g} at p={p:g} {where}."
            measured = f"{paper:.3g} at {size_text(case, size)} ({exact:.3g} with the default method)."
            yield Claim(figure, says, measured, _near(paper, stated))
    for figure, quantity, stated in _BLOGS_AS_STATED:
        value = results.observed(BLOGS)[quantity]
        says = f"{QUANTITIES[quantity]} is {stated:g} in the observed blogs."
        yield Claim(figure, says, f"{value:.3g}.", _near(value, stated))
    blogs = results.pooled(BLOGS)[Cell(BLOGS, OBSERVED, 0, None)]
    inside = float(np.average(blogs.mixing.diagonal(), weights=blogs.shares * blogs.mean_degrees))
    yield Claim(12, "Over 80% of the blogs' links stay inside a stratum.", f"{inside:.1%}.", inside > 0.8)


def _laws(results: Results, laws: list[Law]) -> Iterator[Claim]:
    fits = [law.r_squared for law in laws if (law.law, law.model) == (TAIL, OBSERVED)]
    measured = f"R² is {min(fits):.2f} to {max(fits):.2f}."
    yield Claim(3, "Each age group's degrees have a geometric tail.", measured, min(fits) >= GOOD_FIT)
    for figure, case in ((6, POLYMOD), (22, BLOGS)):
        if found := [law for law in laws if (law.law, law.case) == (TIME, case)]:
            paper, exact = (np.mean([law.value for law in found if law.model == method]) for method in (PAPER, EXACT))
            measured = f"The power is {paper:.2f} ({exact:.2f} with the default method), as a mean over p."
            says = f"Time grows as the size to the power {_TIME_EXPONENT}."
            yield Claim(figure, says, measured, _near(float(paper), _TIME_EXPONENT))
    sizes = results.grid.nodes
    if len(sizes) > 2:
        means = ([results.mean("mean_distance", POLYMOD, PAPER, size, p) for size in sizes] for p in (0, 1))
        fit = min(line.r_squared for values in means if (line := fit_line(np.log(sizes), np.array(values))))
        yield Claim(
            11, "The mean distance grows as log N.", f"R² is at least {fit:.3f}, at p=0 and 1.", fit >= GOOD_FIT
        )


def _trends(results: Results) -> Iterator[Claim]:
    quantity = "degree_clustering_correlation"
    for figure, case in ((9, POLYMOD), (19, BLOGS)):
        highest = max(results.mean(quantity, case, PAPER, size, 1) for size in results.grid.sizes(case))
        says = "At p=1, clustering falls with degree at every size."
        yield Claim(figure, says, f"The correlation is at most {highest:.2f}.", highest < 0)
    copies, observed = results.grid.copies, results.observed(BLOGS)["diameter"]
    longest, size = max((results.mean("diameter", BLOGS, PAPER, size, p), size) for size in copies for p in (0, 1))
    measured = f"It is up to {longest:.3g}, at {size_text(BLOGS, size)}; the observed one is {observed:g}."
    yield Claim(20, "STCM's diameter never reaches the observed one.", measured, longest < observed)


def _rivals(results: Results) -> Iterator[Claim]:
    gaps = _link_share_gaps(results, POLYMOD)
    measured = f"The curves are off by {gaps[PAPER]:.3f} on average, and CM's by {gaps['cm']:.3f}."
    yield Claim(4, "STCM's shares of links are nearer to the survey's than CM's.", measured, gaps[PAPER] < gaps["cm"])
    gaps = _link_share_gaps(results, BLOGS)
    measured = f"The curves are off by {gaps['ghypeg']:.3f} on average, and DCSBM's by {gaps['dcsbm']:.3f}."
    says = "gHypEG's shares of links are much worse than DCSBM's."
    yield Claim(14, says, measured, gaps["ghypeg"] > (1 + TOLERANCE) * gaps["dcsbm"])

    observed, copies = results.observed(BLOGS), results.grid.copies

    def by_size(quantity: str, model: str) -> list[float]:
        return [results.mean(quantity, BLOGS, model, size) for size in copies]

    def measured_range(quantity: str, model: str) -> str:
        values = by_size(quantity, model)
        return f"It is {min(values):.3g} to {max(values):.3g}, and the observed one is {observed[quantity]:.3g}."

    dcsbm, ghypeg = (by_size("mean_degree", model)[0] for model in ("dcsbm", "ghypeg"))
    measured = f"{dcsbm:.3g} for DCSBM and {ghypeg:.3g} for gHypEG at {size_text(BLOGS, copies[0])}."
    worse = observed["mean_degree"] - dcsbm > (1 + TOLERANCE) * abs(observed["mean_degree"] - ghypeg)
    yield Claim(15, "DCSBM's mean degree is much worse than gHypEG's.", measured, worse)
    says, below = "DCSBM's clustering never reaches the observed one.", max(by_size("clustering", "dcsbm"))
    yield Claim(18, says, measured_range("clustering", "dcsbm"), below < observed["clustering"])
    says, above = "gHypEG's clustering is always above the observed one.", min(by_size("clustering", "ghypeg"))
    yield Claim(18, says, measured_range("clustering", "ghypeg"), above > observed["clustering"])
    for figure, quantity in ((19, "degree_clustering_correlation"), (20, "diameter"), (21, "mean_distance")):
        near = sum(_near(value, observed[quantity]) for value in by_size(quantity, "ghypeg"))
        says = f"gHypEG's {QUANTITIES[quantity].lower()} is near the observed one at most sizes."
        measured = f"At {near} of {len(copies)} sizes. {measured_range(quantity, 'ghypeg')}"
        yield Claim(figure, says, measured, 2 * near > len(copies))


def _link_share_gaps(results: Results, case: str) -> dict[str, float]:
    """Each model's mean distance from the observed curves, at p=0."""
    observed, *_ = (curves := results.link_shares(case)).values()
    return {cell.model: float(np.abs(curve - observed).mean()) for cell, curve in curves.items() if not cell.p}
