"""Remake the built-in models from the public data: python scripts/make_builtin_models.py FOLDER

FOLDER holds data/polymod (the published survey), data/polblogs/polblogs.gml, and in reference/ the files
polymod-countries-population.csv and polymod-paper-inputs.json. Only fitted figures are saved.
"""

import argparse
import json
from pathlib import Path

import stcm
from stcm.models.store import BUILT_IN

POLYMOD = "Mossong et al. 2008, POLYMOD social contact data, doi:10.5281/zenodo.3874557"


def polymod(folder: Path) -> stcm.Model:
    survey = stcm.read_survey(folder / "data/polymod")
    model = stcm.fit_survey(survey, population=folder / "reference/polymod-countries-population.csv")
    population = "the eight surveyed countries in UN World Population Prospects 2024, mean of 2000 and 2010"
    model.info["credit"] = f"Contacts: {POLYMOD}. Population: {population}."
    return model


def polymod_paper(folder: Path) -> stcm.Model:
    inputs = json.loads((folder / "reference/polymod-paper-inputs.json").read_bytes())
    credit = f"The inputs of Gonçalves, Fierens and Rêgo 2026, JASSS 29(2) 6, from {POLYMOD} and Brazil's 2022 census."
    return stcm.DistributionModel(
        inputs["shares"],
        inputs["participants_by_degree"],
        inputs["mixing"],
        labels=inputs["labels"],
        info={"credit": credit},
    )


def polblogs(folder: Path) -> stcm.Model:
    blogs = stcm.read_network(folder / "data/polblogs/polblogs.gml", strata="value").largest_component(strong=True)
    fitted = stcm.fit_network(blogs)
    credit = (
        "Adamic and Glance 2005, The political blogosphere and the 2004 US election: the largest strong component. "
        "Stratum 0 is liberal and 1 conservative."
    )
    figures = {name: round(value, 9) for name, value in stcm.measure(blogs).figures().items()}
    # Without the ids, which would tie each row to a blog.
    return stcm.SequenceModel(
        fitted.strata,
        fitted.stubs,
        in_stubs=fitted.in_stubs,
        labels=fitted.labels,
        observed=fitted.observed,
        info=fitted.info | {"credit": credit, "figures": figures},
    )


MAKERS = {"polymod": polymod, "polymod-paper": polymod_paper, "polblogs": polblogs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path(__file__).parents[2] / "shared")
    parser.add_argument("-o", "--output", type=Path, default=BUILT_IN)
    arguments = parser.parse_args()
    for name, make in MAKERS.items():
        model = make(arguments.folder)
        model.info = {"name": name} | model.info
        model.save(arguments.output / f"{name}.json", overwrite=True)
        print(f"{name}: {model}")


if __name__ == "__main__":
    main()
