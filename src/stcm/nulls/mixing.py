"""Run a chain until it has forgotten its start, and learn how far apart its samples must be."""

import math
from dataclasses import dataclass

import numpy as np

from stcm.arrays import Floats, Ints
from stcm.nulls.chain import Chain
from stcm.runtime.progress import progress
from stcm.runtime.random import Stream
from stcm.runtime.tasks import Workers
from stcm.structure.projection import Projection
from stcm.structure.triangles import count_triangles

_FORGOTTEN = 0.02  # the part of the way to its level that the overlap with the start may still have to go
_EDGES_WATCHED = 2**18
_MOST_SWEEPS = 2**11
_TRACE_SWEEPS = 128  # at first
_TRACE_WORK = 2**24  # edges × sweeps; a graph too large for a trace within this goes by its overlap alone
_TIMES_PER_TRACE = 30  # autocorrelation times


@dataclass(frozen=True)
class Mixing:
    """How the chain was run, in sweeps. A sweep offers each edge a switch."""

    burn_in: int
    spacing: int
    acceptance: float
    """The share of switches that were made."""
    overlap: float
    """The share of the observed edges that were there after the burn-in."""
    autocorrelation_time: float | None
    """The longer of those of the triangle count and the overlap; `None` for a graph too large to trace."""
    settled: bool
    """False if the run hit its limit before these figures were clear."""

    def __str__(self) -> str:
        time = self.autocorrelation_time
        return (
            f"Burn-in {self.burn_in:,} sweeps, spacing {self.spacing:,}; {self.acceptance:.0%} of switches made; "
            f"{self.overlap:.1%} of the observed edges remain"
            + ("" if time is None else f"; autocorrelation time {time:.1f} sweeps")
            + ("" if self.settled else ". The chain mixes too slowly to be sure of these figures")
        )


def burn_in(chain: Chain, random: Stream, workers: Workers) -> Mixing:
    m = len(chain.moving)
    start = chain.moving[:: 1 + m // _EDGES_WATCHED].copy()
    # Edges between hubs are the slowest to change, and hold many of the triangles.
    weight = np.bincount(chain.board.node, minlength=chain.n).take(start).prod(axis=1, dtype=np.float64)

    def overlaps() -> Floats:
        kept = chain.board.pairs.linked(start)
        return np.array([kept.sum() / max(len(kept), 1), (kept * weight).sum() / max(weight.sum(), 1)])

    def run(sweeps: int) -> Floats:
        chain.run(sweeps, random, lambda: progress("Burning in"))
        return overlaps()

    def with_triangles(overlap: Floats, edges: Ints) -> tuple[float, ...]:
        with Workers(1) as alone:
            return *overlap, count_triangles(Projection.of(edges, chain.n, chain.directed), alone).sum()

    # Double the run until no overlap is left, or until its second half hardly lowers it.
    sweeps, after, noise = 1, run(1), 1 / math.sqrt(m + 1)
    falling = after.max() > noise
    while falling and sweeps < _MOST_SWEEPS:
        sweeps, before, after = 2 * sweeps, after, run(sweeps)
        falling = (before - after > _FORGOTTEN * (1 - after) + noise).any()
    trace: list[tuple[float, ...]] = []
    time, wanted, limit = None, _TRACE_SWEEPS, min(_MOST_SWEEPS, _TRACE_WORK // max(m, 1))
    while len(trace) < wanted <= limit:
        trace += workers.stream(with_triangles, ((run(1), chain.moving.copy()) for _ in range(wanted - len(trace))))
        time = max(map(autocorrelation_time, np.transpose(trace)))
        wanted = min(limit, max(wanted, math.ceil(_TIMES_PER_TRACE * time)))
    edges = len(chain.edges()) if chain.of_gaps else m
    return Mixing(
        burn_in=sweeps + len(trace),
        spacing=sweeps if time is None else math.ceil(2.5 * time),
        acceptance=chain.switches_made / max(chain.switches_tried, 1),
        overlap=float(1 - (1 - overlaps()[0]) * m / edges) if m else 1.0,
        autocorrelation_time=time,
        settled=not falling and (time is None or len(trace) >= _TIMES_PER_TRACE * time / 2),
    )


def autocorrelations(series: Floats) -> Floats:
    """At the lags 0, 1, 2, …; those after the first are 0 for a constant series."""
    if np.ptp(series) == 0:
        return np.eye(1, len(series))[0]
    power = np.abs(np.fft.rfft(series - series.mean(), 2 * len(series))) ** 2
    sums = np.fft.irfft(power)[: len(series)]
    return (sums / sums[0]).round(9)


def autocorrelation_time(series: Floats) -> float:
    """1 plus twice the sum of the autocorrelations, as far as they stand out from noise."""
    later = autocorrelations(series)[1:]
    return float(1 + 2 * later[: np.argmax(later < 0.5 / math.sqrt(len(series)))].sum())
