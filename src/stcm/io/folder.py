"""The output folder: a table of nodes, a table of edges, and network.json."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from stcm.errors import StcmError
from stcm.io import saved
from stcm.io.cells import guard_formulas, unguard_formulas
from stcm.io.raw import RawGraph, positions
from stcm.io.tables import Table
from stcm.layers.layering import Layering
from stcm.network import Network
from stcm.runtime.output import MANIFEST
from stcm.runtime.progress import progress
from stcm.runtime.versioned import read_versioned, write_versioned

_EDGES_AT_ONCE = 2**20


def write_folder(network: Network, folder: Path, tables: str) -> None:
    nodes = saved.node_table(network)
    folder.mkdir()
    write_versioned(
        folder / MANIFEST, "network", saved.FORMAT_VERSION, {"tables": tables} | saved.describe(network, nodes)
    )
    layering = network.layering
    if tables == "csv":
        nodes = _each_text(nodes, guard_formulas)
        layering = layering and layering._replace(names=guard_formulas(pl.Series(layering.names)).to_list())
    ids = nodes["id"] if "id" in network.attributes else None

    def edge_rows(start: int, stop: int) -> pl.DataFrame:
        ends = (pl.Series(np.ascontiguousarray(end)) for end in network.edges[start:stop].T)
        rows = pl.DataFrame([end if ids is None else ids.gather(end) for end in ends], schema=["source", "target"])
        return rows.hstack(layering.take(slice(start, stop)).columns() if layering else [])

    count = len(network.edges)
    progress("Writing")
    with (folder / f"nodes.{tables}").open("wb") as node_file, (folder / f"edges.{tables}").open("wb") as edge_file:
        if tables == "parquet":
            nodes.write_parquet(node_file)
            edge_rows(0, count).write_parquet(edge_file)
            return
        nodes.write_csv(node_file)
        for start in range(0, max(count, 1), _EDGES_AT_ONCE):
            edge_rows(start, start + _EDGES_AT_ONCE).write_csv(edge_file, include_header=start == 0)
            progress("Writing", min(1, (start + _EDGES_AT_ONCE) / max(count, 1)))


def read_folder(folder: Path) -> RawGraph:
    if not (folder / MANIFEST).exists():
        raise StcmError(f"{folder} is not a saved network: it has no {MANIFEST}. Name the file of edges in it.")
    description = read_versioned(folder / MANIFEST, "network", saved.FORMAT_VERSION)
    with saved.blaming_damage(folder):
        nodes, edges = (_read_part(folder, part, description) for part in ("nodes", "edges"))
        if nodes["id"].drop_nulls().n_unique() < len(nodes):
            raise StcmError(f"{folder} is damaged: its nodes' ids are not distinct.")
        pairs = np.column_stack([positions(edges[end], nodes["id"]) for end in ("source", "target")])
        if pairs.min(initial=0) < 0:
            raise StcmError(f"{folder} is damaged: edge {int(pairs.argmin()) // 2 + 1} names an unknown node.")
        graph = RawGraph(Table(str(folder), nodes), pairs, description["directed"])
        if "layers" in description:
            graph.layering = Layering.from_columns(
                description["layers"], edges.select(*description["edges"]["columns"]), folder
            )
        return saved.restore(graph, description)


def _read_part(folder: Path, part: str, description: dict[str, Any]) -> pl.DataFrame:
    path = folder / f"{part}.{ {'csv': 'csv', 'parquet': 'parquet'}[description['tables']] }"
    if not path.is_file():
        raise StcmError(f"{folder} is damaged: {path.name} is missing.")
    progress(f"Reading {path.name}")
    if path.suffix == ".parquet":
        table = pl.read_parquet(path, glob=False)
    else:
        types = saved.schema(description, part)
        guarded = dict(zip(guard_formulas(pl.Series(list(types))), types.values(), strict=True))
        table = pl.read_csv(path, infer_schema=False, schema_overrides=guarded, glob=False)
        table = _each_text(table, unguard_formulas)
    if len(table) != description[part]["count"]:
        raise StcmError(
            f"{path} has {len(table):,} rows, but was saved with {description[part]['count']:,}. If you changed it on "
            "purpose, read the file of edges, with the file of nodes as --nodes (nodes=)."
        )
    return table


def _each_text(table: pl.DataFrame, change: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    columns = (change(column) if column.dtype == pl.String else column for column in table)
    return pl.DataFrame(dict(zip(change(pl.Series(table.columns)), columns, strict=True)))
