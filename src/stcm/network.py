"""The one graph type."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from stcm.arrays import Flags, Ints, counts, stratum_codes
from stcm.errors import StcmError
from stcm.report import Report
from stcm.reports.displayed import Displayed
from stcm.runtime.output import PathLike, whole_output

if TYPE_CHECKING:
    import polars as pl


class Network(Displayed):
    """A simple graph whose nodes, numbered from 0, each belong to one stratum.

    Parameters
    ----------
    edges
        Pairs of node numbers. Duplicates are merged and self-loops dropped; the report counts both.
    strata
        Each node's stratum: a code into `labels`, or its label.
    attributes
        More columns for the node table. `id` names the nodes.
    """

    edges: Ints
    strata: Ints
    labels: list[str]
    directed: bool
    attributes: dict[str, Any]
    report: Report

    def __init__(
        self,
        edges: ArrayLike,
        strata: ArrayLike,
        *,
        directed: bool = False,
        labels: Iterable[object] | None = None,
        attributes: Mapping[str, Any] | None = None,
    ) -> None:
        self.strata, self.labels = stratum_codes(strata, labels)
        self.directed = bool(directed)
        self.attributes = dict(attributes or {})
        if "stratum" in self.attributes:
            raise StcmError("An attribute cannot be named 'stratum': that column of the node table holds the strata.")
        for name, column in self.attributes.items():
            if len(column) != self.n:
                raise StcmError(f"The attribute {name!r} has {len(column)} values for {self.n} nodes.")
        empty = isinstance(edges, list | tuple) and not edges
        pairs = counts(np.empty((0, 2)) if empty else edges, "edges", 2)
        if pairs.shape[1] != 2:
            raise StcmError(f"edges must have two columns, not {pairs.shape[1]}.")
        if pairs.max(initial=-1) >= self.n:
            raise StcmError(f"An edge names node {pairs.max()}, but strata has only {self.n} nodes, numbered from 0.")
        self.edges, self.report = _simplify(pairs, self.n, self.directed)

    @classmethod
    def _from_simple(
        cls, edges: Ints, strata: Ints, directed: bool, labels: list[str], attributes: dict[str, Any], report: Report
    ) -> Self:
        """Skip the checks, for edges that are simple by construction."""
        network = cls.__new__(cls)
        network.edges, network.strata, network.directed = edges, strata, directed
        network.labels, network.attributes, network.report = list(labels), attributes, report
        return network

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.strata)

    @cached_property
    def nodes(self) -> pl.DataFrame:
        """The node table: `id`, `stratum` (the label) and any attributes. Row `i` is node `i`."""
        import polars as pl

        labels = pl.Series(self.labels, dtype=pl.String)
        return pl.DataFrame({"id": np.arange(self.n), "stratum": labels.gather(self.strata)} | self.attributes)

    def edge_table(self) -> Ints:
        """The number of edges from each stratum (row) to each stratum (column); symmetric if undirected."""
        count = len(self.labels)
        cells = self.strata[self.edges[:, 0]] * count + self.strata[self.edges[:, 1]]
        table = np.bincount(cells, minlength=count * count).reshape(count, count)
        return table if self.directed else table + table.T - np.diag(table.diagonal())

    def largest_component(self, strong: bool = False) -> Network:
        """The largest connected part, with its nodes in their order and under their ids."""
        from stcm.structure.components import strong_components, weak_components

        if self.n == 0:
            return self
        component = (strong_components if strong and self.directed else weak_components)(self.edges, self.n)
        return self._subset(component == np.bincount(component).argmax(), "Largest component")

    def _subset(self, kept: Flags, reason: str) -> Network:
        new_number = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        edges = new_number[self.edges[kept[self.edges].all(axis=1)]]
        note = f"{reason}: left out {self.n - kept.sum():,} nodes and {len(self.edges) - len(edges):,} edges"
        attributes = self.nodes.filter(kept).drop("stratum").to_dict()
        report = replace(self.report, notes=[*self.report.notes, note])
        return self._from_simple(edges, self.strata[kept], self.directed, self.labels, attributes, report)

    def save(self, path: PathLike, *, format: str | None = None, overwrite: bool = False) -> None:
        """Write the network, whole or not at all, for `read_network` and other tools.

        A path without a suffix is a folder of tables, in the `format` `"csv"` (the default) or `"parquet"`.
        The suffixes `.graphml`, `.gml`, `.gexf`, `.net` (Pajek) and `.npz` give one file.
        """
        from stcm.io.folder import write_folder
        from stcm.io.formats import FOLDERS, output_format
        from stcm.io.graph_writers import write_graph_file

        format = output_format(path, format)
        with whole_output(path, overwrite) as draft:
            (write_folder if format in FOLDERS else write_graph_file)(self, draft, format)

    def to_networkx(self) -> Any:
        """A networkx `Graph` or `DiGraph` whose nodes are the ids, with `stratum` and the other attributes."""
        from stcm.io.objects import to_networkx

        return to_networkx(self)

    def to_igraph(self) -> Any:
        """An igraph `Graph` whose vertex `i` is node `i`, with the node table as its attributes."""
        from stcm.io.objects import to_igraph

        return to_igraph(self)

    def to_scipy(self) -> Any:
        """The adjacency matrix as a SciPy `csr_array` of ones; symmetric if undirected."""
        from stcm.io.objects import to_scipy

        return to_scipy(self)

    def to_pyg(self) -> Any:
        """A PyTorch Geometric `Data` with `edge_index`, `num_nodes`, and the strata's codes as `y`."""
        from stcm.io.objects import to_pyg

        return to_pyg(self)

    def __repr__(self) -> str:
        links = "arcs" if self.directed else "edges"
        return f"<Network: {self.n:,} nodes, {len(self.edges):,} {links}, {len(self.labels):,} strata>"


def _simplify(pairs: Ints, n: int, directed: bool) -> tuple[Ints, Report]:
    """Keep the first of each edge, in the order given."""
    is_loop = pairs[:, 0] == pairs[:, 1]
    edges = pairs[~is_loop] if is_loop.any() else pairs
    source, target = edges.T if directed else (np.minimum(*edges.T), np.maximum(*edges.T))
    keys = source.astype(np.int64) * n + target
    ordered = np.sort(keys)
    duplicates = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    if duplicates:
        edges = edges[np.sort(np.unique(keys, return_index=True)[1])]
    return edges, Report(merged_duplicates=duplicates, dropped_self_loops=int(is_loop.sum()))
