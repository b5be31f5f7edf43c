"""Remake the plot in docs/clustering.md: python scripts/plot_clustering_by_degree.py [OUTPUT]"""

import sys
from pathlib import Path

import matplotlib
import numpy as np

import stcm
from stcm.reports.canvas import add_legend, line_style, panels

COPIES = 10


def by_class(degrees, clustering, nodes=None):
    """The mean degree and the mean local clustering in the classes 2–3, 4–7, …"""
    degrees, classes = np.asarray(degrees), np.frexp(degrees)[1]
    nodes = np.ones(len(degrees)) if nodes is None else np.asarray(nodes)
    total = np.bincount(classes, nodes)[2:]
    return np.bincount(classes, nodes * degrees)[2:] / total, np.bincount(classes, nodes * clustering)[2:] / total


def sampled(model, **options):
    measures = stcm.measure(model.sample(copies=COPIES, seed=1, **options))
    return measures.clustering, by_class(measures.neighbour_counts, measures.local_clustering)


def main(output):
    model = stcm.load_model("polblogs")
    observed = model.observed
    mean = np.average(observed.clustering, weights=observed.nodes)
    paper = {p: sampled(model, method="paper", p=p) for p in np.arange(1, 21) / 20}
    p = min(paper, key=lambda p: abs(paper[p][0] - mean))
    curves = {
        "Observed blogs": by_class(observed.degrees, observed.clustering, observed.nodes),
        'clustering="observed"': sampled(model, clustering="observed")[1],
        f'method="paper", p={p}': paper[p][1],
    }
    figure, (panel,) = panels("Clustering by degree", size=(7, 3.2))
    for number, curve in enumerate(curves.values()):
        panel.plot(*curve, **line_style(number), marker="o", markersize=3)
    panel.set(xscale="log", xlabel="Degree", ylabel="Mean local clustering", ylim=(0, None))
    panel.xaxis.set_major_formatter("{x:g}")
    add_legend(figure, curves)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "stcm"}):
        figure.savefig(output, metadata={"Date": None})


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parents[1] / "docs/clustering-by-degree.svg")
