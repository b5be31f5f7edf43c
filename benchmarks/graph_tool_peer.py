"""Time graph-tool's degree-corrected block model, then its simplification. Runs in graph-tool's own Python.

Arguments: an npz file of strata, degrees, the table of stubs and whether counts are Poisson; the number of repeats.
Prints the times as JSON.
"""

import json
import sys
import time

import numpy as np
from graph_tool.generation import generate_sbm, remove_parallel_edges, remove_self_loops

strata, degrees, table, poisson = (np.load(sys.argv[1])[name] for name in ("strata", "degrees", "table", "poisson"))
times = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    graph = generate_sbm(strata, table, degrees, micro_ers=not poisson, micro_degs=not poisson)
    remove_parallel_edges(graph)
    remove_self_loops(graph)
    times.append(time.perf_counter() - start)
    del graph
print(json.dumps(times))
