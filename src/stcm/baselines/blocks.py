"""The block models. They differ in what the urns hold, and in how many balls they take from each.

An undirected edge can be drawn from either end, so each of its two urns gives half of a block's edges.
"""

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.baselines.interface import DrawEdges
from stcm.baselines.job import Job
from stcm.baselines.urn import Urns

_ALMOST_ALL = 1 - 1e-12  # an urn that must be emptied would have an infinite propensity


def sbm(job: Job) -> DrawEdges:
    """Each pair of nodes is linked independently, with its block's density."""
    urns = Urns.of(job.strata, len(job.table), np.ones((1, job.n), np.int32))
    balls = urns.balls()
    density = job.table / np.maximum(balls - np.diag(np.diff(urns.sources.start)), 1)

    def draw(rng: np.random.Generator) -> Ints:
        pairs = urns.draw(rng.binomial(balls, density), rng, replace=False)
        return pairs.compress(pairs[:, 0] != pairs[:, 1] if job.directed else pairs[:, 0] < pairs[:, 1], axis=0)

    return draw


def dcsbm(job: Job) -> DrawEdges:
    """Nodes `u` and `v` have Poisson(θ_u θ_v Ω_ab) edges, with θ a node's share of its stratum's stubs."""
    urns, expected = _stub_urns(job)
    return lambda rng: urns.draw(rng.poisson(expected), rng, replace=True)


def ghypeg(job: Job) -> DrawEdges:
    """Exactly the observed number of edges, from k_u k_v balls for each pair, biased by a propensity for each block."""
    urns, expected = _stub_urns(job)
    balls = urns.balls()
    propensity = -np.log1p(-np.minimum(expected / np.maximum(balls, 1), _ALMOST_ALL))
    return lambda rng: urns.draw(wallenius(balls, propensity, job.edges, rng), rng, replace=False)


def _stub_urns(job: Job) -> tuple[Urns, Floats]:
    """With the edges that each is to give on average."""
    return Urns.of(job.strata, len(job.table), job.degrees), job.table / (1 if job.directed else 2)


def wallenius(balls: Ints, weights: Floats, draws: int, rng: np.random.Generator) -> Ints:
    """The balls of each colour among `draws` taken one by one, each with a chance in proportion to its weight.

    That is the order in which exponential clocks with those rates would ring. So bisect time, and split the balls
    that are still undecided binomially, until exactly `draws` have rung.
    """
    colours = np.flatnonzero(weights * balls)
    taken, undecided, rate = np.zeros(balls.size, np.int64), balls.ravel()[colours], weights.ravel()[colours]
    window = np.inf  # the time within which every undecided ball rings
    while draws:
        step = window / 2 if window < np.inf else draws / float(rate @ undecided)
        early = rng.binomial(undecided, np.expm1(-rate * step) / np.expm1(-rate * window))
        if early.sum() <= draws:
            taken[colours] += early
            undecided, draws, window = undecided - early, draws - int(early.sum()), window - step
        else:
            undecided, window = early, step
        left = undecided > 0
        colours, undecided, rate = colours[left], undecided[left], rate[left]
    return taken.reshape(balls.shape)
