"""Time reading, fitting and writing, beside igraph and Polars."""

import argparse
import tempfile
import time
from pathlib import Path

import igraph
import numpy as np
import polars as pl

import stcm


def seconds(work, repeats):
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edges", type=float, default=1e7)
    parser.add_argument("--polymod", type=Path, default=Path(__file__).parents[2] / "shared/data/polymod")
    parser.add_argument("--text-ids", action="store_true", help="name the nodes n0, n1, … in the files that are read")
    arguments = parser.parse_args()
    if arguments.polymod.exists():
        fit = seconds(lambda: stcm.fit_survey(stcm.read_survey(arguments.polymod), population="sample"), 4)
        print(f"Read and fit POLYMOD: {fit:.2f} s")

    rng, count = np.random.default_rng(1), int(arguments.edges)
    network = stcm.Network(rng.integers(count // 6, size=(count, 2)), rng.integers(5, size=count // 6))
    edges, nodes = pl.DataFrame(dict(zip(["source", "target"], network.edges.T.copy(), strict=True))), network.nodes
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        names = (folder / str(number) for number in range(100))  # new files, since replacing one takes time too
        ours = seconds(lambda: network.save(next(names)), 5)
        peer = seconds(lambda: (edges.write_csv(next(names)), nodes.write_csv(next(names))), 5)
        print(f"Write {len(edges):,} edges: {ours:.2f} s; Polars {peer:.2f} s; {ours / peer:.2f}× its time")

        if arguments.text_ids:
            edges = edges.select(pl.format("n{}", name).alias(name) for name in edges.columns)
            nodes = nodes.with_columns(id=pl.format("n{}", "id"))
        edges.write_csv(folder / "edges.csv")
        nodes.write_csv(folder / "nodes.csv")
        edges.write_csv(folder / "edges.ncol", separator=" ", include_header=False)
        ours = seconds(lambda: stcm.fit_network(stcm.read_network(folder / "edges.csv", nodes=folder / "nodes.csv")), 1)
        peer = seconds(lambda: igraph.Graph.Read_Ncol(str(folder / "edges.ncol"), directed=False), 1)
        print(f"Read and fit them: {ours:.2f} s; igraph's Read_Ncol {peer:.2f} s; {peer / ours:.1f}× as fast")


if __name__ == "__main__":
    main()
