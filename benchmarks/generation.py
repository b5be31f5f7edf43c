"""Generation beside graph-tool: `make benchmark`, or name some of the sections at the end of this file."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import command_seconds, duration, graph_tool_seconds, heading, row, seconds

import stcm

POLYMOD = stcm.load_model("polymod")
MILLION = 1_000_000


def sample_seconds(model, n, repeats=5, **options):
    model.sample(min(n, 50_000), seed=0, **options)  # loads the kernels
    return seconds(lambda seed: model.sample(n, seed=seed, **options), repeats)


def with_strata(count):
    """POLYMOD's degrees, with every pair of strata linked and a preference for near ones."""
    ages = np.arange(count)
    mixing = 0.2 + np.exp(-np.abs(ages[:, None] - ages) * 20 / count) + np.random.default_rng(0).random((count, count))
    return stcm.DistributionModel(np.linspace(2, 1, count), [POLYMOD.degrees[5 * a // count] for a in ages], mixing)


def with_hub(degree=100_000):
    """POLYMOD, and a stratum that holds one node in a million."""
    mixing = np.zeros((6, 6))
    mixing[:5, :5], mixing[5, :5] = POLYMOD.mixing, POLYMOD.shares
    shares = [*(POLYMOD.shares * (MILLION - 1)), 1]
    return stcm.DistributionModel(shares, [*POLYMOD.degrees, np.arange(degree + 1) == degree], mixing)


def directed():
    degrees, mixing = POLYMOD.degrees, POLYMOD.mixing
    return stcm.DistributionModel(POLYMOD.shares, degrees, mixing, in_degrees=degrees, in_mixing=mixing)


def peer():
    heading("Nodes", "Options", "stcm", "graph-tool", "Ratio")
    for n, repeats, cases in [
        (1000, 501, [{}]),
        (100_000, 9, [{}]),
        (MILLION, 3, [{}, {"p": 0.5}, {"clustering": 0.3}, {"method": "paper", "p": 1}]),
        (10 * MILLION, 1, [{}, {"p": 0.5}, {"clustering": 0.3}]),
    ]:
        theirs = graph_tool_seconds(POLYMOD.sample(n, seed=0), repeats)
        for options in cases:
            ours = sample_seconds(POLYMOD, n, repeats, **options)
            named = ", ".join(f"{name}={value}" for name, value in options.items()) or "p=0"
            row(f"{n:,}", named, duration(ours), duration(theirs), f"{theirs / ours:.1f}×")


def shapes():
    heading("Model, at 1e6 nodes", "ns an edge", "Against five strata", "First call on a new model", "ns at p=0.5")
    base = None
    for name, make in {
        "5 strata": partial(stcm.load_model, "polymod"),
        "85 strata": partial(with_strata, 85),
        "1,000 strata": partial(with_strata, 1000),
        "a hub of degree 100,000": with_hub,
        "directed": directed,
        "sequence, 5 strata": lambda: stcm.fit_network(POLYMOD.sample(MILLION, seed=0)),
        "sequence, 85 strata": lambda: stcm.fit_network(with_strata(85).sample(MILLION, seed=0)),
        "sequence, 1,000 strata": lambda: stcm.fit_network(with_strata(1000).sample(MILLION, seed=0)),
        "sequence, a hub": lambda: stcm.fit_network(with_hub().sample(MILLION, seed=0)),
        "sequence, directed": lambda: stcm.fit_network(directed().sample(MILLION, seed=0)),
    }.items():
        model, new_model = make(), make()
        edges = len(model.sample(MILLION, seed=0, p=0.5).edges)
        first = seconds(lambda seed, model=new_model: model.sample(MILLION, seed=seed), 1)
        plain, clustered = (
            seconds(lambda seed, model=model, p=p: model.sample(MILLION, seed=seed, p=p)) / edges for p in (0, 0.5)
        )
        base = base or plain
        row(name, f"{plain * 1e9:.0f}", f"{plain / base:.1f}×", duration(first), f"{clustered * 1e9:.0f}")


def observed():
    heading('`polblogs`, `clustering="observed"`', "Time", "µs an edge")
    model = stcm.load_model("polblogs")
    model.sample(copies=2, clustering="observed", seed=0)
    for copies, repeats in (1, 3), (10, 3), (100, 3), (1000, 1):
        time = seconds(
            lambda seed, copies=copies: model.sample(copies=copies, clustering="observed", seed=seed), repeats
        )
        row(f"copies={copies}", duration(time), f"{1e6 * time / (copies * model.stubs.sum()):.2f}")


def memory():
    heading("Options, at 1e7 nodes", "Peak memory of the process", "Bytes an edge")
    for p in (0, 0.5):
        code = (
            f"import stcm; print(len(stcm.load_model('polymod').sample(10**7, p={p}, seed=0).edges));"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        edges, kilobytes = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
        row(f"p={p}", f"{kilobytes * 1024 / 1e9:.2f} GB", f"{kilobytes * 1024 / edges:.1f}")


def commands():
    heading("Command", "Time")
    row("`stcm --help`", duration(command_seconds("--help")))
    with tempfile.TemporaryDirectory() as folder:
        run = partial(
            command_seconds, "generate", "polymod", "-o", Path(folder, "out"), "--force", NUMBA_CACHE_DIR=folder
        )
        first = run("-n", MILLION, "-p", 0.5, repeats=1)
        row("`stcm generate polymod -n 1000000 -p 0.5`, first run, which compiles", duration(first))
        row("`stcm generate polymod -n 1000000 -p 0.5`", duration(run("-n", MILLION, "-p", 0.5)))
        row("`stcm generate polymod -n 1000`", duration(run("-n", 1000)))


if __name__ == "__main__":
    for section in (peer, shapes, observed, memory, commands):
        if section.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            section()
