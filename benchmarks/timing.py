"""What the benchmarks share: medians, graph-tool's time on the same job, and a table to print."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np


def seconds(work, repeats=5):
    """The median time of `work(seed)`, each time with a new seed."""
    times = []
    for seed in range(repeats):
        start = time.perf_counter()
        work(seed)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def graph_tool_seconds(network, repeats, poisson=False):
    """The median time in which graph-tool draws this network's degrees and table, and simplifies the result.

    With `poisson`, it keeps them only on average.
    """
    table = network.edge_table()
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job.npz")
        degrees = np.bincount(network.edges.ravel(), minlength=network.n)
        np.savez(job, strata=network.strata, degrees=degrees, table=table + np.diag(table.diagonal()), poisson=poisson)
        command = [os.environ["GRAPH_TOOL_PYTHON"], Path(__file__).with_name("graph_tool_peer.py"), job, str(repeats)]
        return statistics.median(json.loads(subprocess.check_output(command)))


def command_seconds(*arguments, repeats=5, **environment):
    command = [Path(sys.executable).with_name("stcm"), *map(str, arguments)]
    return seconds(
        lambda _: subprocess.run(command, check=True, capture_output=True, env=os.environ | environment), repeats
    )


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def duration(value):
    return f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"
