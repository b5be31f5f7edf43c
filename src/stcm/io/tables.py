"""Tables as people save them: CSV and its relatives, workbooks, Parquet, and data frames."""

import os
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from stcm.arrays import Floats
from stcm.errors import StcmError
from stcm.io import cells
from stcm.io.grids import WORKBOOKS, Grid, sheet_grid, text_grid
from stcm.io.text import read_bytes, suffix
from stcm.runtime.progress import progress

_TOP_ROWS = 20  # where a header may be
_SAMPLE_ROWS = 200


@dataclass
class Table:
    """A user's table. Columns that were read from text are still text."""

    name: str
    frame: pl.DataFrame
    lines: pl.Series | None = None
    """Each row's line in the file."""
    header: bool | None = True
    """None if the content does not tell; the first row is then among the data."""
    separator: str | None = None
    notes: list[str] = field(default_factory=list)
    typed_in: bool = False
    """Whether it comes from a text file or worksheet, where people may have spelled one value in several ways."""

    def find(self, *names: object) -> str | None:
        return cells.find(names, self.frame.columns)

    def column(self, name: object) -> str:
        """The column of this name, or at this position from 1."""
        found = self.find(name)
        if found is None and str(name).isdecimal() and 1 <= int(str(name)) <= self.frame.width:
            found = self.frame.columns[int(str(name)) - 1]
        if found is None:
            raise StcmError(f"{self.name} has no {name!r}. It has: {cells.listing(self.frame.columns)}.")
        return found

    def place(self, row: int) -> str:
        return f"{self.name}, row {row + 1 if self.lines is None else self.lines[row]}"

    def leave_out(self, rows: pl.Series, reason: str) -> None:
        if count := int(rows.sum()):
            self.note(reason, count)
            lines = pl.int_range(1, len(rows) + 1, eager=True) if self.lines is None else self.lines
            self.frame, self.lines = self.frame.filter(~rows), lines.filter(~rows)

    def note(self, what: str, count: int) -> None:
        if count:
            self.notes.append(f"{Path(self.name).name}: {what}: {count:,}")

    def take_header(self) -> None:
        """Make the first row the columns' names."""
        names = cells.unguard_formulas(pl.Series(self.frame.row(0), dtype=pl.String)).to_list()
        if self.separator and len(names) > 2 and names[-1] is None and None not in names[:-1] and self._rows_named():
            names = [None, *names[:-1]]
        repeats = self.frame.select(pl.all_horizontal(pl.all().eq_missing(pl.all().first()))).to_series()
        self.frame.columns = _distinct(names)
        self.frame, self.header = self.frame[1:], True
        self.lines = None if self.lines is None else self.lines[1:]
        if not cells.is_number(pl.Series(names[1:], dtype=pl.String)).all():
            self.leave_out(repeats[1:], "repeats of the header left out")

    def _rows_named(self) -> bool:
        """R writes no header above its row names."""
        first, last = self.frame[1:, 0], self.frame[1:, -1]
        return not last.has_nulls() and first.n_unique() == len(first)

    def numbers(self, column: pl.Series) -> pl.Series:
        """Floats from one column, or from several joined end to end. Missing values are null."""
        if column.dtype.is_numeric():
            return column.cast(pl.Float64).fill_nan(None)
        text = cells.without_missing(column.cast(pl.String))
        point, comma = cells.floats(text, "."), cells.floats(text, ",")
        best = min(point, comma, key=pl.Series.null_count)
        doubtful, problem = best.is_null() & text.is_not_null(), "is not a number"
        if not doubtful.any() and point.null_count() == comma.null_count():
            usual = self.separator == "," or (self.separator != ";" and not text.str.contains(",").any())
            doubtful = point.ne_missing(comma) & (not usual)
            problem = "may have decimals or thousands. Save the numbers without a mark between thousands"
        if doubtful.any():
            at = doubtful.arg_true()[0]
            raise StcmError(f"{self.place(at % self.frame.height)}: {text[at]!r} {problem}.")
        return best

    def amounts(self, names: list[str]) -> Floats:
        """These columns as an array in which every number is present, finite and not negative."""
        columns = [self.frame[name] for name in names]
        kind = pl.Float64 if all(column.dtype.is_numeric() for column in columns) else pl.String
        values = self.numbers(pl.concat(column.cast(kind) for column in columns)).to_numpy().reshape(len(names), -1).T
        for row, column in np.argwhere(~(np.isfinite(values) & (values >= 0)))[:1].tolist():
            found = self.frame[row, names[column]]
            raise StcmError(
                f"{self.place(row)}: {names[column]} is {found or 'empty'}, but must be a number from 0 up."
            )
        return values.copy()


def read_table(
    source: Any, role: str, known: Iterable[object] = (), *, header: bool | None = None, sheet: str | None = None
) -> Table:
    """Read a file or data frame. `role` says what it holds, and `known` names columns that mark its header."""
    if not isinstance(source, str | os.PathLike | zipfile.Path):
        return Table(f"The {role} table", _frame(source, role))
    file = source if isinstance(source, zipfile.Path) else Path(source).expanduser()
    progress(f"Reading {file.name}")
    if suffix(file) in (".parquet", ".pq"):
        try:
            return Table(str(file), plain_columns(pl.read_parquet(read_bytes(file))))
        except pl.exceptions.PolarsError as error:
            raise StcmError(f"{file} is not a readable Parquet file: {error}.") from None
    grid = sheet_grid(file, sheet, [role, role + "s"]) if suffix(file) in WORKBOOKS else text_grid(file)
    return _table(str(file), grid, {cells.key(name) for name in known}, header)


def plain_columns(frame: pl.DataFrame) -> pl.DataFrame:
    """Only numbers, truth values, dates and text, which every output can hold."""
    return pl.DataFrame([_plain(column) for column in frame])


def column_of(name: str, values: Sequence[Any]) -> pl.Series:
    """A column from Python objects: text, unless all are numbers or all are truth values."""
    items = [value.item() if getattr(value, "shape", None) == () else value for value in values]
    items = [None if isinstance(item, float) and item != item else item for item in items]
    kinds = {type(item) for item in items} - {type(None)}
    if kinds in ({bool}, {int}, {float}, {int, float}) and all(abs(i) < 2**63 for i in items if type(i) is int):
        return pl.Series(name, items, dtype=pl.Float64 if float in kinds else None, strict=False)
    return pl.Series(name, [None if item is None else str(item) for item in items], dtype=pl.String)


def _plain(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_nested() or kind in (pl.Object, pl.Binary, pl.Duration):
        return column_of(column.name, column.to_list())
    if kind.is_decimal():
        return column.cast(pl.Float64)
    return column if kind.is_numeric() or kind in (pl.Boolean, pl.Date) else column.cast(pl.String)


def _frame(source: Any, role: str) -> pl.DataFrame:
    if hasattr(source, "iloc"):
        return _from_pandas(source)
    try:
        return plain_columns(
            source.collect()
            if isinstance(source, pl.LazyFrame)
            else pl.DataFrame(source, orient=None if isinstance(source, dict) else "row")
        )
    except (TypeError, ValueError, pl.exceptions.PolarsError):
        raise StcmError(f"The {role} table must be a file or a data frame, not {source!r:.60}.") from None


def _from_pandas(source: Any) -> pl.DataFrame:
    """Column by column, since Polars' own conversion needs PyArrow."""
    frame = source.to_frame() if source.ndim == 1 else source
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    columns = []
    for name, (_, values) in zip(_distinct([str(name) for name in frame.columns]), frame.items(), strict=True):
        array = values.to_numpy()
        if array.dtype.kind in "biuf":
            columns.append(pl.Series(name, array, nan_to_null=True))
        else:
            columns.append(column_of(name, values.astype(object).where(values.notna(), None).tolist()))
    return pl.DataFrame(columns)


def _table(name: str, grid: Grid, known: set[str], header: bool | None) -> Table:
    if grid.cells.is_empty():
        raise StcmError(f"{name} has no rows.")
    filled = grid.cells.select(pl.sum_horizontal(pl.all().is_not_null())).to_series()
    lines = pl.int_range(1, len(filled) + 1, dtype=pl.UInt32, eager=True)
    table = Table(name, grid.cells, lines, separator=grid.separator, typed_in=True)
    table.note("comment lines skipped", grid.comments)
    if (filled == 0).any():
        table.frame, table.lines = table.frame.filter(filled > 0), lines.filter(filled > 0)
    _cut_footnotes(table)
    start, found = _below_title(table, known) or _find_header(table.frame.head(_SAMPLE_ROWS), known)
    table.leave_out(pl.int_range(table.frame.height, eager=True) < start, "rows above the table skipped")
    table.frame = table.frame.select(column.name for column in table.frame if column.null_count() < len(column))
    table.frame.columns = _distinct([None] * table.frame.width)
    table.header = found if header is None else header
    if table.header:
        table.take_header()
    return table


def _cut_footnotes(table: Table) -> None:
    """A few lines of words that stand apart below the table."""
    assert table.lines is not None
    rows, lines = table.frame.tail(6).rows(), table.lines.tail(6).to_list()
    for count in range(1, len(rows)):
        values = [value for value in rows[-count] if value is not None]
        if len(values) > 1 or " " not in values[0] or table.frame.width == 1:
            return
        if lines[-count] > lines[-count - 1] + 1:
            below = pl.int_range(table.frame.height, eager=True) >= table.frame.height - count
            return table.leave_out(below, "rows below the table skipped")


def _below_title(table: Table, known: set[str]) -> tuple[int, bool] | None:
    """A clear header below an empty line ends a title, even one that looks like a row of the table."""
    assert table.lines is not None
    for row in (table.lines.head(_TOP_ROWS // 2).diff() > 1).arg_true():
        title, rest = table.frame.head(row).rows(), table.frame.slice(row, _SAMPLE_ROWS)
        has_words = all(re.search(r"[^\W\d_]", "".join(filter(None, line))) for line in title)
        if has_words and len(rest) > row and rest.row(0) not in title and _find_header(rest, known) == (0, True):
            return row, True
    return None


def _find_header(top: pl.DataFrame, known: set[str]) -> tuple[int, bool | None]:
    """The table's first row, below any titles, and whether it is a header."""
    rows = [[value for value in row if value is not None] for row in top.rows()]
    usual = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    wide = [at for at, row in enumerate(rows[:_TOP_ROWS]) if len(row) >= max(2, usual - 1)]
    seen = Counter(value for row in rows for value in set(row))
    # A header's names are values in no other row, unless the header is repeated.
    own = [[value for value in row if seen[value] == rows.count(row)] for row in rows[:_TOP_ROWS]]
    known_names = [sum(cells.key(value) in known for value in values) for values in own]

    values = pl.concat(top.get_columns())
    number, filled = (
        flags.to_numpy().reshape(top.width, -1).T
        for flags in (cells.is_number(values), cells.without_missing(values).is_not_null())
    )
    word, half = filled & ~number, len(rows) // 2
    numeric = number[half:].any(axis=0) & ~word[half:].any(axis=0)
    first_number = int(number[:, numeric].any(axis=1).argmax()) if numeric.any() else len(rows)

    above = [at for at in wide if at <= first_number]
    best = max(above, key=lambda at: (known_names[at], len(rows[at]) == usual), default=None)
    if best is not None and known_names[best] and (best == above[0] or best < first_number):
        return best, True
    if worded := [at for at in above if word[at, numeric].any() and at < first_number and own[at][:2] == rows[at][:2]]:
        return worded[-1], True
    # A short row is data, not a title, if it holds only numbers or starts with a value that recurs.
    data = [
        at
        for at, row in enumerate(rows)
        if len(row) > 1 and (not word[at].any() or max(map(seen.__getitem__, row[:2])) > 1)
    ]
    return min(wide[:1] + data[:1], default=0), False if numeric.any() else None


def _distinct(names: Sequence[str | None]) -> list[str]:
    result: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        result[f"{name or 'column'}_{position}" if not name or name in result else name] = None
    return list(result)
