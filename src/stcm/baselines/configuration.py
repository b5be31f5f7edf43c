"""The configuration model: the generator's own matching, with one stratum and no repair."""

import numpy as np

from stcm.arrays import Ints
from stcm.baselines.interface import DrawEdges
from stcm.baselines.job import Job
from stcm.generation.plan import Plan, Pools
from stcm.generation.wiring.matching import match
from stcm.runtime.tasks import Workers


def cm(job: Job) -> DrawEdges:
    sides = len(job.degrees)
    plan = Plan(
        Pools(1, 1, job.directed),
        strata=np.zeros(job.n, np.int32),
        first_port=np.arange(0, sides * job.n + 1, sides),
        pool=np.tile(np.arange(sides, dtype=np.int32), job.n),
        stubs=job.degrees.T.flatten(),
        table=job.table.sum(keepdims=True),
    )

    def draw(rng: np.random.Generator) -> Ints:
        edges = np.empty((job.edges, 2), np.int32)
        with Workers(job.threads) as workers:
            match(plan, edges, np.empty(job.edges, np.bool_), rng, workers)
        return edges

    return draw
