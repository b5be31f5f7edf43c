"""Read graph files."""

import warnings
from collections.abc import Callable
from pathlib import Path

from stcm.io.objects import from_igraph
from stcm.io.raw import RawGraph


def _gml(path: Path) -> RawGraph:
    import igraph

    with warnings.catch_warnings(action="ignore"):
        return from_igraph(igraph.Graph.Read_GML(str(path)), str(path))


READERS: dict[str, Callable[[Path], RawGraph]] = {".gml": _gml}
