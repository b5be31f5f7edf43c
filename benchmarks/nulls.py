"""Null samples beside graph-tool and NetworKit: `pip install networkit`, then python benchmarks/nulls.py [SAMPLES]

The peers' times leave out reading their samples; stcm's include its burn-in, its diagnostic and building each network.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import networkit
import numpy as np
from samples import sample_networks
from timing import duration, heading, row

import stcm


def ours(network, count, keep):
    start = time.perf_counter()
    samples = [sample.edges for sample in stcm.null_samples(network, count, keep=keep, seed=1)]
    return time.perf_counter() - start, samples


def graph_tool(network, count):
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job.npz")
        np.savez(job, edges=network.edges, strata=network.strata)
        script = Path(__file__).with_name("graph_tool_rewire.py")
        subprocess.run([os.environ["GRAPH_TOOL_PYTHON"], script, job, str(count)], check=True)
        with np.load(job) as result:
            return float(result["seconds"]), result["samples"]


def curveball(network, count):
    graph, samples, seconds = networkit.Graph(network.n, directed=network.directed), [], 0.0
    graph.addEdges(tuple(np.ascontiguousarray(network.edges.T, np.uint64)))
    for _ in range(count):
        start = time.perf_counter()
        graph = networkit.randomization.GlobalCurveball(graph, 20).run().getGraph()
        seconds += time.perf_counter() - start
        if count > 1:
            samples.append(np.array(list(graph.iterEdges()), np.int32))
    return seconds, samples


def autocorrelation(network, samples):
    triangles = [stcm.measure(stcm.Network(edges, network.strata)).triangles for edges in samples]
    return f"{np.corrcoef(triangles[1:], triangles[:-1])[0, 1]:+.3f}" if len(samples) > 1 else ""


def compare(name, network, count, keeps, peer_name, peer):
    theirs, their_samples = peer(network, count)
    for keep in keeps:
        seconds, samples = ours(network, count, keep)
        lags = autocorrelation(network, samples), autocorrelation(network, their_samples)
        row(
            name,
            f"{count:,}",
            keep,
            duration(seconds),
            f"{duration(theirs)} ({peer_name})",
            f"{theirs / seconds:.1f}×",
            *lags,
        )


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    _, blogs = next(sample_networks())
    ours(blogs, 2, "blocks")  # loads the kernels
    heading("Network", "Samples", "`keep`", "stcm", "Peer", "Ratio", "Autocorrelation", "The peer's")
    compare("polblogs", blogs, count, ["blocks"], "graph-tool", graph_tool)
    compare("polblogs", blogs, count, ["degrees"], "NetworKit", curveball)
    contacts = stcm.load_model("polymod").sample(10**6, p=0.5, seed=1)
    compare("`polymod`, 1e6 nodes", contacts, 1, ["degrees", "stubs", "blocks"], "NetworKit", curveball)
