"""What a baseline is fitted to."""

from dataclasses import dataclass

import numpy as np

from stcm.arrays import Ints, proportion, whole_number
from stcm.errors import StcmError
from stcm.fitting.networks import fit_network
from stcm.models.sequence import SequenceModel
from stcm.network import Network
from stcm.runtime.lazy import lazy
from stcm.runtime.memory import check_size
from stcm.structure.stubs import stub_table

_BYTES_PER_EDGE = 160  # igraph hands its edges over as Python tuples


@dataclass
class Job:
    """An observed network, or its stub counts, at some number of copies. Node `i + c·n` is copy `c` of node `i`."""

    observed: Network | SequenceModel
    copies: int = 1
    p: float | None = None
    """For the published procedure."""
    threads: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.observed, Network | SequenceModel):
            raise StcmError(f"Models are fitted to a Network, not a {type(self.observed).__name__}: use read_network.")
        if isinstance(self.observed, SequenceModel) and self.observed._planner.fault:
            raise StcmError(f"No simple graph has these stubs: {self.observed._planner.fault}.")
        self.copies = whole_number(self.copies, "copies", 1)
        self.p = None if self.p is None else proportion(self.p, "p")
        self.directed, self.n = self.observed.directed, self.copies * self.observed.n
        one_copy = self._table()
        if not one_copy.any():
            raise StcmError("The network has no edges, so there is nothing to fit.")
        self.edges = self.copies * int(one_copy.sum()) // (1 if self.directed else 2)
        check_size(self.n, self.edges / self.n, _BYTES_PER_EDGE)
        self.table = self.copies * one_copy
        """The stubs that lead from each stratum to each. If undirected, an edge has a stub at each end."""

    def _table(self) -> Ints:
        if isinstance(self.observed, SequenceModel):
            return self.observed._planner.original.table
        return stub_table(self.observed.edge_table(), self.directed)

    @lazy
    def strata(self) -> Ints:
        return np.tile(self.observed.strata, self.copies)

    @lazy
    def degrees(self) -> Ints:
        """A row of degrees; if directed, one of out-degrees and one of in-degrees."""
        if isinstance(self.observed, SequenceModel):
            rows = [table.sum(axis=1) for table in self.observed._tables().values()]
        else:
            ends = self.observed.edges.T if self.directed else [self.observed.edges.ravel()]
            rows = [np.bincount(nodes, minlength=self.observed.n) for nodes in ends]
        return np.tile(np.array(rows, np.int32), self.copies)

    @lazy
    def model(self) -> SequenceModel:
        return self.observed if isinstance(self.observed, SequenceModel) else fit_network(self.observed)

    @property
    def clustering(self) -> float:
        """The observed mean local clustering."""
        if self.model.observed is None:
            raise StcmError("This baseline needs the observed clustering. Give it a network, or a model fitted to one.")
        return float(np.average(self.model.observed.clustering, weights=self.model.observed.nodes))
