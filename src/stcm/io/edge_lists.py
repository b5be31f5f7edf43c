"""Edge lists, and the node tables that go with them."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from stcm.arrays import Ints
from stcm.errors import StcmError
from stcm.io import cells
from stcm.io.raw import RawGraph, note_unused, positions
from stcm.io.tables import Table, read_table
from stcm.runtime.progress import progress

_END_NAMES = [
    *[("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"), ("src", "trg"), ("sender", "receiver")],
    *[("sender", "recipient"), ("ego", "alter"), ("source_id", "target_id"), ("from_id", "to_id"), ("u", "v")],
    *[("FromNodeId", "ToNodeId"), ("from_node", "to_node"), ("origin", "destination"), ("i", "j")],
    *[(stem + a, stem + b) for stem in ("node", "id", "person", "user", "vertex", "p") for a, b in ("12", "ab")],
]
_ID_NAMES = ["id", "node_id", "node", "vertex", "name", "label"]
_SAMPLE_ROWS = 100_000


def read_edge_list(
    source: Any, columns: Sequence[str | int] | None, header: bool | None, sheet: str | None, nodes: Table | None
) -> RawGraph:
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise StcmError(f"columns must name the two ends of an edge, not {columns!r}.")
    known = [name for name in columns or () if not str(name).isdecimal()] + [n for pair in _END_NAMES for n in pair]
    table = read_table(source, "edge", known, header=header, sheet=sheet)
    _split_pairs(table)
    if table.frame.width < 2:
        raise StcmError(f"{table.name} has one column, but an edge list needs two.")
    if table.header is None and _starts_with_header(table, nodes):
        table.take_header()
    _refuse_matrix(table)
    table.leave_out(table.frame.select(pl.all_horizontal(pl.all().is_null())).to_series(), "empty rows skipped")
    names = [table.column(name) for name in columns] if columns else _end_columns(table)
    count = table.frame.height
    progress("Numbering the nodes")
    ids, ends = _numbered(_ids(table, names))
    edges = ends.reshape(2, count).T
    graph = RawGraph(Table(table.name, ids.to_frame("id"), notes=table.notes), edges, _stated_direction(table))
    note_unused(graph.nodes, [name for name in table.frame.columns if name not in names])
    return graph


def read_node_table(source: Any, strata: Iterable[object], sheet: str | None = None) -> Table:
    named = [name for name in strata if not str(name).isdecimal()]
    return read_table(source, "node", [*_ID_NAMES, "stratum", *named], sheet=sheet)


def join_nodes(graph: RawGraph, table: Table) -> RawGraph:
    """The table's nodes in its order, then any that only the graph has."""
    own = graph.nodes.frame
    if table.header is None and table.frame.height > 1 and _heads_nodes(table, own["id"]):
        table.take_header()
    if table.frame.is_empty():
        raise StcmError(f"{table.name} has no rows.")
    name = _id_column(table, own["id"])
    ids = _ids(table, [name]).alias("id")
    others = [column for column in table.frame if column.name != name]
    attributes = [cells.typed(cells.unguard_formulas(c)) if table.typed_in else c for c in others]
    table.frame = pl.DataFrame([ids, *(c.alias("id_in_file") if c.name == "id" else c for c in attributes)])
    if ids.n_unique() < len(ids):
        table.leave_out(
            ~table.frame.select(pl.struct(pl.all()).is_first_distinct()).to_series(), "repeated rows merged"
        )
        if len(again := (~table.frame["id"].is_first_distinct()).arg_true()):
            raise StcmError(
                f"{table.place(again[0])}: node {table.frame['id'][again[0]]!r} is listed again, with other values."
            )
    number = positions(own["id"], table.frame["id"]).copy()
    absent = number < 0
    if len(own) and absent.all():
        raise StcmError(
            f"No id in {table.name} ({cells.listing(ids, 3)}) is a node of {graph.nodes.name} "
            f"({cells.listing(own['id'], 3)})."
        )
    number[absent] = len(table.frame) + np.arange(absent.sum())
    table.note("nodes that have edges but no row", int(absent.sum()))
    frame = (
        pl.concat([table.frame, own.select("id").filter(absent)], how="diagonal_relaxed")
        if absent.any()
        else table.frame
    )
    rest = own.drop(frame.columns, strict=False)
    if rest.width:
        frame = frame.hstack(
            rest.select(pl.all().gather(pl.Series(positions(frame["id"], own["id"])).replace(-1, None)))
        )
    nodes = Table(
        table.name, frame, header=table.header, notes=graph.nodes.notes + table.notes, typed_in=table.typed_in
    )
    return replace(graph, nodes=nodes, edges=number[graph.edges], labels=None)


def _numbered(ends: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct ids, and each end's place among them. Numbers keep their own order, and names that of the file."""
    if ends.dtype.is_integer():
        ids = ends.unique().sort()
        return ids, positions(ends, ids)
    # Hashes are matched faster than text. Should two names share one, the next seed parts them.
    for seed in itertools.count():
        hashes = ends.hash(seed).reinterpret(signed=True)
        firsts = hashes.arg_unique()
        ids, places = ends.gather(firsts), positions(hashes, hashes.gather(firsts))
        if ids.gather(places).equals(ends):
            break
    return ids, places


def _split_pairs(table: Table) -> None:
    """Some collections put a space between an edge's ends, and tabs between its other values."""
    if (
        table.separator == "\t"
        and not table.header
        and all(part.str.contains(r"^\d+ \d+$").all() for part in (table.frame[:9, 0], table.frame[:, 0]))
    ):
        ends = table.frame[:, 0].str.split_exact(" ", 1).struct.rename_fields(["source", "target"])
        table.frame, table.header = ends.struct.unnest().hstack(table.frame[:, 1:]), False


def _ids(table: Table, names: list[str]) -> pl.Series:
    """The ids in these columns, end to end."""
    columns = [table.frame[name] for name in names]
    if len({column.dtype for column in columns}) > 1:
        columns = [cells.as_text(column) for column in columns]
    values = pl.concat(columns)
    ids = cells.as_ids(values)
    if ids.dtype == pl.String:
        # Among numbers, NA is a gap; among names it may be one of them.
        head = cells.without_missing(ids.head(_SAMPLE_ROWS)).drop_nulls()
        is_numeric = len(head) and cells.as_ids(head).dtype != pl.String
        ids = cells.without_missing(ids) if is_numeric or values.dtype.is_float() else cells.unguard_formulas(ids)
    if ids.has_nulls():
        column, row = divmod(ids.is_null().arg_true()[0], table.frame.height)
        raise StcmError(f"{table.place(row)}: {names[column]} names no node.")
    return ids


def _id_column(table: Table, ids: pl.Series) -> str:
    """The column that names the most nodes of the graph, among those that look like ids."""
    named = [found for name in _ID_NAMES if (found := table.find(name))]
    sample = ids.gather_every(len(ids) // 100 + 1)

    def matches(name: str) -> int:
        values = cells.as_ids(table.frame[name]).drop_nulls()
        return len(np.setdiff1d(positions(values, sample), -1))

    return max(dict.fromkeys([*named, *table.frame.columns[:2]]), key=matches)


def _heads_nodes(table: Table, ids: pl.Series) -> bool:
    """For a table of names alone: a first row is a header if it names no node, and none of its values recurs."""
    recurs = table.frame.select(pl.any_horizontal((pl.all() == pl.all().first()).sum() > 1)).item()
    return not recurs and positions(table.frame[:1, 0], ids)[0] < 0


def _starts_with_header(table: Table, nodes: Table | None) -> bool:
    """For a table of names alone: a first row is an edge if one of its ends is a node elsewhere."""
    first = [value for value in table.frame.row(0)[:2] if value is not None]
    others = [*table.frame[1:, :2], *(nodes.frame if nodes else [])]
    if table.frame.height == 1 or any(cells.as_text(column).is_in(first).any() for column in others):
        return False
    if nodes is None:
        raise StcmError(
            f"{table.place(0)}: {cells.listing(first)} may be a header or an edge. "
            "Say which with --header or --no-header (header=)."
        )
    return True


def _end_columns(table: Table) -> list[str]:
    for pair in _END_NAMES:
        found = [column for name in pair if (column := table.find(name))]
        if len(found) == 2:
            return found
    names = table.frame.columns
    if len(names) == 2:
        return names
    # A time or a row number may come first: unlike an edge's two ends, it shares few values with the next column.
    a, b, c = (set(cells.as_text(column)) for column in table.frame[:_SAMPLE_ROWS, :3])
    first, second = (len(x & y) / max(len(x | y), 1) for x, y in ((a, b), (b, c)))
    unnamed_index = table.header and names[0] in ("column_1", "Unnamed: 0", "index")
    chosen = names[1:3] if unnamed_index or second > max(0.3, 3 * first) else names[:2]
    table.notes.append(f"{Path(table.name).name}: edges read from {chosen[0]} and {chosen[1]}")
    return chosen


def _stated_direction(table: Table) -> bool | None:
    """Gephi gives it in a column."""
    name = table.find("type")
    kinds = set(cells.as_text(table.frame[name].unique()).str.to_lowercase()) if name else set()
    return kinds == {"directed"} if kinds in ({"directed"}, {"undirected"}) else None


def _refuse_matrix(table: Table) -> None:
    frame = table.frame
    if frame.width < 3 or frame.width - frame.height not in (-1, 0, 1):
        return
    labelled = cells.as_text(frame[:, 0]).to_list() == frame.columns[1:] or frame.row(0)[0] is None
    values = pl.concat(map(cells.as_text, frame[:, 1:] if table.header else frame)).drop_nulls()
    ends = pl.concat(map(cells.as_text, frame[:, :2]))
    unlike_ids = cells.as_ids(ends).dtype == pl.String or set(cells.as_ids(ends)) <= {0, 1}
    if labelled or (
        cells.is_number(values).all() and (frame.width > 6 or (unlike_ids and cells.is_number(ends).all()))
    ):
        raise StcmError(
            f"{table.name} looks like a matrix, not a list of edges. Give an adjacency matrix as a SciPy sparse array "
            "or a Matrix Market file; a contact matrix needs --population (fit_matrix)."
        )
