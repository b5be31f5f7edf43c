"""The models that `compare` fits: `python benchmarks/baselines.py`, or name some sections at the end of this file."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from generation import MILLION, POLYMOD, directed, with_hub, with_strata
from timing import command_seconds, duration, graph_tool_seconds, heading, row, seconds

import stcm

WRITTEN_HERE = ("cm", "dcsbm", "ghypeg", "sbm")
FROM_IGRAPH = ("er", "ba", "ws", "chung-lu", "soft-cm")


def baseline_seconds(name, network, repeats):
    """Fitting, drawing and simplifying."""
    stcm.BASELINES[name](POLYMOD.sample(100, seed=0))  # loads the kernels
    return seconds(lambda seed: stcm.BASELINES[name](network, seed=seed), repeats)


def beside_graph_tool(cases):
    heading("Network", "`dcsbm`", "graph-tool", "Ratio")
    for name, model, n, repeats in cases:
        network = model.sample(n, seed=0)
        ours, theirs = baseline_seconds("dcsbm", network, repeats), graph_tool_seconds(network, repeats, poisson=True)
        row(f"{n:,} nodes, {name}", duration(ours), duration(theirs), f"{theirs / ours:.1f}×")


def peer():
    sizes = [("5 strata", POLYMOD, n, repeats) for n, repeats in ((1000, 201), (100_000, 9), (MILLION, 3))]
    beside_graph_tool([*sizes, ("85 strata", with_strata(85), MILLION, 3), ("a hub", with_hub(), MILLION, 3)])


def large_peer():
    beside_graph_tool([("5 strata", POLYMOD, 10 * MILLION, 1)])


def per_edge(names, cases):
    heading("Network, ns an edge", *(f"`{name}`" for name in names))
    for title, model, n in cases:
        network = model.sample(n, seed=0)
        times = (baseline_seconds(name, network, 3 if n < MILLION else 1) for name in names)
        row(f"{n:,} nodes, {title}", *(f"{1e9 * time / len(network.edges):.0f}" for time in times))


def scaling():
    sizes = [("5 strata", POLYMOD, n) for n in (10_000, 100_000, MILLION, 10 * MILLION)]
    per_edge(WRITTEN_HERE, [*sizes, ("1,000 strata", with_strata(1000), MILLION), ("directed", directed(), MILLION)])


def igraph_models():
    per_edge(FROM_IGRAPH, [("5 strata", POLYMOD, n) for n in (20_000, 200_000)])


def commands():
    heading("The default models, 20 networks each", "`compare`", "`stcm compare`", "With `-o report.html`")
    for n in (1000, 10_000):
        network = POLYMOD.sample(n, clustering=0.3, seed=0)
        stcm.compare(network, samples=1)
        with tempfile.TemporaryDirectory() as folder:
            network.save(Path(folder, "network"))
            run = partial(command_seconds, "compare", Path(folder, "network"), "--seed", 0, repeats=1)
            library = seconds(lambda seed, network=network: stcm.compare(network, seed=seed), 1)
            row(f"{n:,} nodes", *map(duration, (library, run(), run("-o", Path(folder, "report.html")))))


if __name__ == "__main__":
    for section in (peer, large_peer, scaling, igraph_models, commands):
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            section()
