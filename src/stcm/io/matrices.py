"""Contact matrices, with or without labels."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stcm.arrays import Floats, weights
from stcm.errors import StcmError
from stcm.io import cells
from stcm.io.bands import age_range
from stcm.io.tables import read_table


class Matrix(NamedTuple):
    values: Floats
    labels: list[str] | None
    notes: list[str]


def read_matrix(source: Any, sheet: str | None = None) -> Matrix:
    if isinstance(source, Matrix):
        return source
    if isinstance(source, list | tuple) or (hasattr(source, "__array__") and not hasattr(source, "columns")):
        values = weights(source, "matrix", 2)
        if values.shape[0] != values.shape[1]:
            raise StcmError(f"A contact matrix must be square, not {values.shape[0]} × {values.shape[1]}.")
        return Matrix(values, getattr(source, "labels", None), [])
    table = read_table(source, "matrix", header=False, sheet=sheet)
    if table.typed_in and _has_header(table.frame):
        table.take_header()
    height, names = table.frame.height, table.frame.columns
    if len(names) not in (height, height + 1) or not height:
        raise StcmError(
            f"A contact matrix must be square, but {table.name} has {height} rows and {len(names)} columns."
        )
    row_labels = cells.as_text(table.frame[:, 0]).to_list() if len(names) > height else None
    names = names[-height:]
    values, labels = table.amounts(names), _real(row_labels) or _real(names)
    if labels and _real(names):
        # The columns may stand in another order than the rows.
        matches = [cells.find([label], names) for label in labels]
        if set(matches) == set(names):
            values = values[:, [names.index(str(match)) for match in matches]]
        elif [age_range(label) for label in labels] != [age_range(name) for name in names] and any(matches):
            raise StcmError(
                f"{table.name} has the rows {cells.listing(labels)}, but the columns {cells.listing(names)}."
            )
    return Matrix(values, labels, table.notes)


def _has_header(frame: pl.DataFrame) -> bool:
    """Mostly words; or rising whole numbers, with a corner that is no number or with a row too many."""
    top = pl.Series(frame.row(0), dtype=pl.String)
    has_corner = not cells.is_number(top[:1])[0]
    names = (top[1:] if has_corner and frame.height > 1 else top).drop_nulls()
    if 2 * cells.is_number(names).sum() < len(names):
        return True
    limits = names.cast(pl.Int64, strict=False)
    rising = not limits.has_nulls() and limits.is_sorted() and limits.is_unique().all()
    return rising and frame.height == len(names) + 1


def _real(labels: list[str] | None) -> list[str] | None:
    """None for the mere counters that R, pandas and spreadsheets write: V1, V2, … or 0, 1, …"""
    if labels is None or None in labels:
        return None
    bare = [cells.key(label).removeprefix("column").lstrip("vx") for label in labels]
    counters = ([str(number) for number in np.arange(len(labels)) + first] for first in (0, 1, 2))
    return None if bare in counters else labels
