"""From an observed network to a model."""

from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array

from stcm.errors import StcmError
from stcm.models.sequence import SequenceModel
from stcm.network import Network
from stcm.runtime.progress import progress
from stcm.structure.observed import Observed


def fit_network(network: Network) -> SequenceModel:
    """Count each node's neighbours in each stratum. `.to_distribution()` turns the result into a pooled model."""
    if not isinstance(network, Network):
        raise StcmError(f"fit_network needs a Network, not a {type(network).__name__}. Make one with read_network.")
    if network.n == 0:
        raise StcmError("The network has no nodes.")
    progress("Counting stubs")
    source, target = network.edges.T
    ones, shape = np.ones(len(source), np.int32), (network.n, len(network.labels))
    outward, inward = (
        coo_array((ones, (node, network.strata[other])), shape=shape).tocsr()
        for node, other in ((source, target), (target, source))
    )
    notes = str(replace(network.report, model=None, balance=None)).splitlines()
    return SequenceModel(
        network.strata,
        outward if network.directed else outward + inward,
        in_stubs=inward if network.directed else None,
        labels=network.labels,
        ids=network.nodes["id"].to_numpy() if "id" in network.attributes else None,
        observed=Observed.of(network.edges, network.n, network.directed),
        info={"notes": notes},
    )
