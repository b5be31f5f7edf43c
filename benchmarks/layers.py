"""Layered populations. Usage: python benchmarks/layers.py POLYMOD_FOLDER [speed] [handing-over] [accuracy]"""

import sys
import time
from statistics import median

import numpy as np
from timing import duration, heading, row, seconds

import stcm

N = 1_000_000


def speed(britain):
    layered = {
        "four layers": stcm.fit_survey(britain, population="GB", layers=True),
        "four layers, with households": stcm.fit_survey(britain, population="GB", layers=True, households=True),
    }
    models = {"one layer": layered["four layers"].to_distribution()} | layered
    heading("1,000,000 people", "Clustering", "Edges", "Time", "An edge", "Against one layer")
    for clustering, repeats in ((None, 5), (0.3, 3)):
        times = {name: [] for name in models}
        edges = {}
        for seed in range(repeats + 1):  # in turns, so that all meet the same load; the first turn warms up
            for name, model in models.items():
                start = time.perf_counter()
                edges[name] = len(model.sample(N if seed else 50_000, clustering=clustering, seed=seed).edges)
                times[name].append(time.perf_counter() - start)
        each = {name: median(times[name][1:]) / edges[name] for name in models}
        for name, cost in each.items():
            figures = duration(cost * edges[name]), f"{1e9 * cost:.0f} ns", f"{cost / each['one layer']:.2f}×"
            row(name, clustering or "none", f"{edges[name]:,}", *figures)


def handing_over(britain):
    import starsim as ss

    network = stcm.fit_survey(britain, population="GB", layers=True, households=True).sample(N, seed=1)
    fresh = iter([network.without() for _ in range(6)])  # none has cached its layers

    def set_up(**population):
        ss.Sim(**population, diseases=ss.SIR(), verbose=0).init()

    heading("1,000,000 people", "Time")
    row("`to_starsim()`", duration(seconds(lambda _: next(fresh).to_starsim(), 3)))
    row("`to_starsim()`, `ss.Sim` and `init`", duration(seconds(lambda _: set_up(**next(fresh).to_starsim()), 3)))
    row("`ss.Sim` and `init` with no network", duration(seconds(lambda _: set_up(n_agents=N), 3)))
    row('`without("school")`', duration(seconds(lambda _: network.without("school"), 3)))
    row('`redraw("community")`', duration(seconds(lambda seed: network.redraw("community", seed=seed), 3)))


def accuracy(britain):
    heading("100,000 people, worst of 5 seeds", "Mean contacts", "Correlations", "Clustering 0.3", "Stubs changed")
    for name, households in (("four layers", None), ("with households", True)):
        model = stcm.fit_survey(britain, population="GB", layers=True, households=households)
        errors = np.max([_errors(model, model.sample(100_000, clustering=0.3, seed=seed)) for seed in range(5)], axis=0)
        row(name, f"{errors[0]:.2%}", f"{errors[1]:.3f}", f"{errors[2]:.4f}", int(errors[3]))


def _errors(model, network):
    wired = {name: stcm.measure(network.layers[name]) for name in model.layers}
    contacts = []
    for name, layer in model.layers.items():
        totals = model.shares[:, None] * layer.mean_degrees[:, None] * layer.mixing
        contacts.append(wired[name].mean_degrees / ((totals + totals.T).sum(axis=1) / 2 / model.shares) - 1)
    correlations = np.corrcoef([layer.node_degrees for layer in wired.values()]) - model.joint.correlations(
        model.shares
    )
    clustering = [layer.clustering_from_degree_2 - 0.3 for layer in wired.values()]
    return *(np.abs(gaps).max() for gaps in (contacts, correlations, clustering)), network.report.changed_stubs


if __name__ == "__main__":
    parts = {"speed": speed, "handing-over": handing_over, "accuracy": accuracy}
    survey = stcm.read_survey(sys.argv[1]).where(country="GB")
    for part in sys.argv[2:] or parts:
        parts[part](survey)
