"""`compare`: one observed network beside ensembles of models that were fitted to it."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from stcm.analysis.ensemble import Ensemble, links, padded_sum, spread
from stcm.analysis.measures import Measures, measure
from stcm.arrays import whole_number
from stcm.baselines import stratified
from stcm.baselines.catalogue import DEFAULTS, Choices, choose
from stcm.baselines.interface import Baseline
from stcm.baselines.job import Job
from stcm.errors import StcmError
from stcm.io.cells import guard_formulas
from stcm.network import Network
from stcm.runtime.output import PathLike, whole_output
from stcm.runtime.progress import step
from stcm.runtime.seeds import Seed, integer_seed

if TYPE_CHECKING:
    from stcm.reports.page import Page, Section
    from stcm.reports.subjects import Subject

OBSERVED = "observed"
_MOST_SAMPLES = 10**6


def compare(
    network: Network,
    models: Choices | None = None,
    *,
    copies: int = 1,
    samples: int = 20,
    p: float | None = None,
    seed: Seed = None,
    threads: int | None = None,
) -> Comparison:
    """Fit models to a network, draw an ensemble from each, and set their figures beside the observed ones.

    Parameters
    ----------
    models
        Names in `BASELINES`, `"all"`, or functions `(observed, copies, seed)` that return a network. A mapping names
        them. The default is stcm, stcm-paper, cm, dcsbm and ghypeg.
    copies
        The drawn networks have this many times the observed nodes.
    samples
        The networks to draw from each model.
    p
        For `stcm-paper`. By default it is the one whose clustering is nearest to the observed.
    seed
        An integer, or a NumPy `Generator` to draw one from. A model's result does not depend on the other models.
    threads
        All cores by default. Only the times depend on it.
    """
    if not isinstance(network, Network):
        raise StcmError(f"compare needs a Network, not a {type(network).__name__}. Make one with read_network.")
    baselines = choose(DEFAULTS if models is None else models)
    if any(baseline.name in (OBSERVED, "figure") for baseline in baselines):
        raise StcmError('A model cannot be named "observed" or "figure": the table has those columns already.')
    if p is not None and not any(baseline.fit is stratified.paper for baseline in baselines):
        raise StcmError("p applies to stcm-paper, which is not among the models.")
    if (samples := whole_number(samples, "samples", 1)) > _MOST_SAMPLES:
        raise StcmError(f"samples must be at most {_MOST_SAMPLES:,}, not {samples:,}.")
    observed, job, seed = measure(network, threads=threads), Job(network, copies, p, threads), integer_seed(seed)
    seeds = np.random.default_rng(seed).choice(2**31, samples, replace=False).tolist()  # any library takes these
    with step("Measuring the observed network", 0):
        observed.figures()
    results = {
        baseline.name: _run(baseline, job, observed, seeds, place, len(baselines))
        for place, baseline in enumerate(baselines)
    }
    return Comparison(observed, results, job.copies, samples, seed)


@dataclass
class Result:
    """What one model gave."""

    description: str
    setting: str
    """The options that the fit chose."""
    fit_seconds: float
    ensemble: Ensemble = field(default_factory=Ensemble)
    note: str = ""
    """Why the model was not drawn as asked, if so."""


def _run(baseline: Baseline, job: Job, observed: Measures, seeds: list[int], place: int, places: int) -> Result:
    try:
        start = time.perf_counter()
        with step(f"Fitting {baseline.name}", place / places):
            sampler = baseline.fit(job)
        result = Result(baseline.description, sampler.setting, time.perf_counter() - start)
        for number, seed in enumerate(seeds):
            with step(f"Drawing from {baseline.name}", (place + number / len(seeds)) / places):
                drawn = result.ensemble.draw(sampler.draw, seed, job.threads)
                result.ensemble.runs[-1] |= _errors(observed, drawn)
    except StcmError as error:
        if baseline.fallback is None:
            raise
        result = _run(baseline.fallback, job, observed, seeds, place, places)
        result.note = f"{baseline.name} was drawn with {result.setting}, since its target failed: {error}"
    return result


def _errors(observed: Measures, drawn: Measures) -> dict[str, float]:
    """Total variation distances: the share of links, and of nodes, that would have to change for a match."""
    ours, theirs = (links(m) / (links(m).sum() or 1) for m in (observed, drawn))
    sides = [(observed.degrees, drawn.degrees), (observed.in_degrees, drawn.in_degrees)]
    degrees = [
        sum(
            np.abs(padded_sum(observed.shares[a] * wanted[a], -drawn.shares[a] * got[a])).sum() / 2
            for a in range(len(observed.labels))
        )
        for wanted, got in sides
        if wanted and got
    ]
    errors = {"mixing_error": np.abs(ours - theirs).sum() / 2, "degree_error": np.mean(degrees)}
    return {name: round(float(error), 12) for name, error in errors.items()}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The result of `compare`. Print it for the table, or `save` it as a page."""

    observed: Measures
    models: dict[str, Result]
    copies: int
    samples: int
    seed: int

    @property
    def figures(self) -> list[str]:
        """Those of `measure`, then those that only a drawn network has."""
        return [*self.observed.figures(), "mixing_error", "degree_error", "edges_lost", "seconds"]

    @property
    def table(self) -> pl.DataFrame:
        """A row for each figure and model: `figure`, `model`, `setting`, `observed`, `mean` and `sd`."""
        numbers = dict.fromkeys((OBSERVED, "mean", "sd"), pl.Float64)
        return pl.DataFrame(self._rows(), schema=dict.fromkeys(("figure", "model", "setting"), pl.String) | numbers)

    @property
    def runs(self) -> pl.DataFrame:
        """A row for each drawn network: its `model`, its `seed` and its figures."""
        rows = [{"model": name} | run for name, result in self.models.items() for run in result.ensemble.runs]
        return pl.DataFrame(rows, infer_schema_length=None)

    @property
    def subjects(self) -> dict[str, Subject]:
        """The observed network and each pooled ensemble, for `plot_mixing`, `plot_degrees` and `plot_clustering`."""
        return {OBSERVED: self.observed} | {name: result.ensemble.pooled() for name, result in self.models.items()}

    def page(self, title: str = "Model comparison") -> Page:
        """A summary, plots and the table."""
        from stcm.reports.comparison_page import comparison_page

        return comparison_page(self, title)

    def to_dict(self) -> dict[str, Any]:
        """As plain data for JSON."""
        models = {
            name: {key: value for key, value in vars(result).items() if key != "ensemble"}
            | {"distances_estimated": result.ensemble.distances_estimated}
            for name, result in self.models.items()
        }
        options = {"copies": self.copies, "samples": self.samples, "seed": self.seed}
        return options | {"models": models, "table": self._rows()}

    def save(self, path: PathLike, *, title: str = "Model comparison", overwrite: bool = False) -> None:
        """Write the page (`.html`), the table (`.csv`) or `to_dict` (`.json`), whole or not at all."""
        kind = file_kind(path)
        with whole_output(path, overwrite) as draft:
            if kind == ".html":
                self.page(title).save(draft)
            elif kind == ".json":
                draft.write_text(json.dumps(self.to_dict(), indent=2) + "\n", encoding="utf-8")
            else:
                table = self.table
                table.with_columns(model=guard_formulas(table["model"])).write_csv(draft)

    def _rows(self) -> list[dict[str, Any]]:
        observed, rows = self.observed.figures(), []
        for figure in self.figures:
            for name, result in self.models.items():
                values = result.ensemble.values(figure)
                row = {"figure": figure, "model": name, "setting": result.setting, OBSERVED: observed.get(figure)}
                rows.append(row | {"mean": float(values.mean()), "sd": spread(values)})
        return rows

    def _display(self) -> Section:
        from stcm.reports.comparison_page import comparison_display

        return comparison_display(self)

    def __str__(self) -> str:
        return str(self._display())

    def _repr_html_(self) -> str:
        return self._display()._repr_html_()

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(self.models)} with {self.observed.network!r}>"


def file_kind(path: PathLike) -> str:
    kind = Path(path).suffix.lower()
    if kind not in (".html", ".csv", ".json"):
        raise StcmError(f"A comparison is saved as .html (the page), .csv (the table) or .json, not as {path}.")
    return kind
