"""graph-tool's rewiring that keeps degrees and blocks, ten sweeps a sample. Runs in graph-tool's own Python.

Arguments: an npz file of arcs and strata, and the number of samples. Saves the samples and the time over that file.
"""

import sys
import time

import numpy as np
from graph_tool import Graph
from graph_tool.generation import random_rewire

job = np.load(sys.argv[1])
graph = Graph(job["edges"], directed=True)
strata, samples, seconds = graph.new_vertex_property("int", job["strata"]), [], 0.0
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    random_rewire(graph, model="constrained-configuration", block_membership=strata, n_iter=10)
    seconds += time.perf_counter() - start
    samples.append(graph.get_edges().astype(np.int32))
np.savez(sys.argv[1], samples=samples, seconds=seconds)
