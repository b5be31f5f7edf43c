"""How near samples come to their targets: python benchmarks/accuracy.py. Each figure is the worst of five seeds."""

import numpy as np
from samples import DATA, sample_networks
from timing import heading, row

import stcm

SEEDS = 5


def numbers():
    heading("Model", "Target", "Gap at 1,000", "At 10,000", "At 100,000", "Assortativity", "Largest component")
    polymod, survey = stcm.load_model("polymod"), stcm.read_survey(DATA / "polymod")
    degrees, mixing = polymod.degrees, polymod.mixing
    directed = stcm.DistributionModel(polymod.shares, degrees, mixing, in_degrees=degrees, in_mixing=mixing)
    population = DATA.parent / "reference/polymod-countries-population.csv"
    for name, model, figure, value in [
        ("5 age groups", polymod, "clustering", 0.3),
        ("5 age groups", polymod, "transitivity", 0.2),
        ("5 age groups, directed", directed, "clustering", 0.3),
        ("5 age groups, directed", directed, "transitivity", 0.2),
        ("5 age groups", polymod, "clustering", 0.5),
        ("16 age groups", stcm.fit_survey(survey, range(0, 80, 5), population=population), "clustering", 0.5),
        ("Single years", stcm.fit_survey(survey, range(81), population=population), "clustering", 0.35),
    ]:
        sizes = [
            list(map(stcm.measure, model.samples(SEEDS, n, **{figure: value}, seed=1))) for n in (10**3, 10**4, 10**5)
        ]
        gaps = [f"{max(abs(getattr(each, figure) - value) for each in size):.4f}" for size in sizes]
        every = [each for size in sizes for each in size]
        linked = min(each.largest_component_size / np.count_nonzero(each.node_degrees) for each in every)
        row(name, f"{figure}={value}", *gaps, f"{max((m.assortativity for m in every), key=abs):+.2f}", f"{linked:.1%}")


def observed():
    heading("Network", "Copies", "Profile error", "Transitivity", "Assortativity", "Mutual arcs", "Distance ratio")
    for name, network in sample_networks():
        model = stcm.fit_network(network)
        for copies in 1, 10:
            nets = list(model.samples(SEEDS, copies=copies, clustering="observed", seed=1))
            gaps = {
                figure: max(abs(net.report.targets[figure]["measured"] - first["target"]) for net in nets)
                for figure, first in nets[0].report.targets.items()
            }
            distance = max(stcm.measure(net).mean_distance for net in nets)
            row(
                name,
                copies,
                f"{gaps['profile_error']:.1%}",
                f"{gaps['transitivity'] / model.observed.transitivity:.1%}",
                f"{max(gaps['assortativity'], gaps.get('out_in_assortativity', 0)):.3f}",
                f"{gaps['reciprocity']:.3f}" if network.directed else "",
                f"{distance / stcm.measure(model.sample(copies=copies, seed=1)).mean_distance:.2f}",
            )


def null_model():
    heading("Network", "Autocorrelation: stubs", "Blocks", "Degrees", "Triangles of `sample()` against uniform")
    for name, network in sample_networks():
        tests = [
            stcm.null_test(network, "triangles", keep=keep, samples=2000, seed=1)
            for keep in ("stubs", "blocks", "degrees")
        ]
        matched = np.mean([stcm.measure(net).triangles for net in stcm.fit_network(network).samples(100, seed=1)])
        lags = [f"{test['triangles'].autocorrelation:+.3f}" for test in tests]
        row(name, *lags, f"{matched / tests[0]['triangles'].null_mean - 1:+.2%}")


if __name__ == "__main__":
    numbers()
    observed()
    null_model()
