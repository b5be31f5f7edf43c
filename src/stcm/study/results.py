"""The finished cells, beside the observed and the published figures."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from stcm.arrays import Floats
from stcm.models.distribution import DistributionModel
from stcm.models.sequence import SequenceModel
from stcm.reports.subjects import pooled
from stcm.study.cells import Record, source
from stcm.study.grid import BLOGS, EXACT, EXACT_OBSERVED, PAPER, POLYMOD, Cell, Grid
from stcm.study.link_shares import cumulative_link_shares

REFERENCE = Path(__file__).with_name("reference.json")
OBSERVED, PUBLISHED = "observed", "published"
QUANTITIES = {
    "mean_degree": "Mean degree",
    "edges_lost": "Share of stubs lost",
    "seconds": "Seconds to draw a network",
    "transitivity": "Transitivity",
    "clustering": "Mean local clustering",
    "degree_clustering_correlation": "Degree–clustering correlation",
    "diameter": "Diameter",
    "mean_distance": "Mean distance",
}
NAMES = {
    OBSERVED: "observed",
    PAPER: 'method="paper"',
    EXACT: "default method",
    EXACT_OBSERVED: 'clustering="observed"',
    "cm": "CM",
    "dcsbm": "DCSBM",
    "ghypeg": "gHypEG",
}


class Value(NamedTuple):
    mean: float
    sd: float
    runs: int


class Results:
    def __init__(self, grid: Grid, records: dict[Cell, Record]) -> None:
        self.grid, self.records = grid, {cell: records[cell] for cell in grid.cells()}
        self.reference = json.loads(REFERENCE.read_bytes())
        self.values: dict[str, dict[Cell, Value]] = {quantity: {} for quantity in QUANTITIES}
        """For each quantity and cell. The authors' runs are the cells of the model `PUBLISHED`."""
        for quantity, values in self.values.items():
            for cell, record in self.records.items():
                values[cell] = _summary(quantity, np.array([run[quantity] for run in record["runs"]]))
            for case in (POLYMOD, BLOGS):
                for row in self.reference[case]:
                    if quantity in row and row["size"] in grid.sizes(case):
                        mean, sd = row[quantity]
                        values[Cell(case, PUBLISHED, row["size"], row["p"])] = Value(mean, sd, row["runs"])

    def mean(self, quantity: str, case: str, model: str, size: int, p: float | None = None) -> float:
        return self.values[quantity][Cell(case, model, size, p)].mean

    def observed(self, case: str) -> dict[str, float]:
        """A survey has a mean degree, and none of a network's other figures."""
        model = source(case)
        if isinstance(model, DistributionModel):
            return {"mean_degree": float(model.shares @ model.mean_degrees)}
        return model.info["figures"]

    def pooled(self, case: str) -> dict[Cell, DistributionModel]:
        """The input, and each detailed cell's networks taken as one."""
        cells = {cell: DistributionModel(**record["pooled"]) for cell, record in self._detailed(case).items()}
        return {Cell(case, OBSERVED, 0, None): pooled(source(case))} | cells

    def link_shares(self, case: str) -> dict[Cell, Floats]:
        """The same for `cumulative_link_shares`, with one more axis in front for the direction."""
        model = source(case)
        observed = [self.reference["survey_link_shares"]]
        if isinstance(model, SequenceModel):
            observed = [cumulative_link_shares(table, model.strata) for table in (model.stubs, model.in_stubs)]
        cells = {cell: np.array(record["link_shares"]) for cell, record in self._detailed(case).items()}
        return {Cell(case, OBSERVED, 0, None): np.array(observed)} | cells

    def runs(self) -> pl.DataFrame:
        """A row for each network."""
        rows = [
            cell._asdict() | run | {"distances_estimated": record["estimated"]}
            for cell, record in self.records.items()
            for run in record["runs"]
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    def _detailed(self, case: str) -> dict[Cell, Record]:
        return {cell: record for cell, record in self.records.items() if cell.case == case and "pooled" in record}


def name_of(cell: Cell) -> str:
    return NAMES[cell.model] + ("" if cell.p is None else f", p={cell.p:g}")


def _summary(quantity: str, values: Floats) -> Value:
    """Times get the median, so that compiling, or a busy machine, does not bend a fit."""
    if quantity == "seconds":
        values = values[1:]
        return Value(float(np.median(values)), float(values.std()), len(values))
    return Value(float(values.mean()), float(values.std(ddof=1)), len(values))
