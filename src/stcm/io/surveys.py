"""`read_survey`: contact diaries, as published or in a user's own tables."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from stcm.errors import StcmError
from stcm.fitting.survey import Survey
from stcm.io.bands import age_range
from stcm.io.diaries import read_diaries, survey_files
from stcm.io.tables import Table

_OLDEST = 125  # beyond it, and below 0, lie codes for "no answer"


def read_survey(
    participants: Any, contacts: Any = None, *, days: Any = None, columns: Mapping[str, str] | None = None
) -> Survey:
    """Read a socialcontactdata.org folder or zip, or a table of participants and one of contacts.

    Parameters
    ----------
    participants, contacts
        Files (CSV, Excel or Parquet) or data frames. A folder, a zip or a workbook with both stands alone.
    days
        A table with a row for each diary day, where a participant kept several.
    columns
        Your own names for the published ones, such as `{"part_id": "Nr", "cnt_age": "Alter"}`. Usual names such as
        `participant_id`, `age` and `contact_age` are found without it.
    """
    if contacts is not None:
        sources = {"participants": participants, "contacts": contacts}
    elif isinstance(participants, str | os.PathLike):
        sources = survey_files(Path(participants).expanduser())
    else:
        raise StcmError("read_survey needs a folder or zip, or two tables: the participants and the contacts.")
    diaries, met = read_diaries(sources | ({} if days is None else {"days": days}), columns or {})
    if diaries.frame.is_empty():
        raise StcmError(f"{diaries.name} has no participants.")
    return Survey(_with_ages(diaries, "part"), _with_ages(met, "cnt"), diaries.notes + met.notes)


def _with_ages(table: Table, who: str) -> pl.DataFrame:
    """An exact age wins over a range, which gives its truncated midpoint."""
    exact, low, high = (_ages(table, f"{who}_age{end}") for end in ("", "_est_min", "_est_max"))
    known = [] if exact is None else [exact]
    if low is not None and high is not None:
        known.append(((low + high) / 2).floor())
    return table.frame.with_columns(pl.coalesce(known).alias(f"{who}_age")) if known else table.frame


def _ages(table: Table, name: str) -> pl.Series | None:
    if name not in table.frame.columns:
        return None
    ages = table.frame[name]
    if not ages.dtype.is_numeric():
        text = ages.cast(pl.String)
        meanings = {value: _age(value, table, text) for value in text.drop_nulls().unique(maintain_order=True)}
        ages = text.replace_strict(meanings, default=None, return_dtype=pl.Float64)
    ages = ages.cast(pl.Float64)
    impossible = ((ages < 0) | (ages > _OLDEST)).fill_null(False)
    table.note(f"values of {name} outside 0 to {_OLDEST} taken as unknown", int(impossible.sum()))
    return ages.set(impossible, None)


def _age(value: str, table: Table, column: pl.Series) -> float | None:
    if bounds := age_range(value):
        low, high = bounds
        return float(low if high in (low, math.inf) else (low + high) // 2)
    if value.removeprefix("-").isdecimal():
        return float(value)
    if not any(map(str.isdecimal, value)):  # "Prefer not to say"
        return None
    where = f"{table.name}: " if table.lines is None else f"{table.place((column == value).arg_true()[0])}: "
    raise StcmError(f"{where}{value!r} is not an age, such as 35, 18-29, Under 1 or 70+.")
