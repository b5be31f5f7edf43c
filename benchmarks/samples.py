"""The public networks on which accuracy is measured. They are not part of the project, and are read from ../shared."""

from pathlib import Path

import polars as pl

import stcm

DATA = Path(__file__).parents[2] / "shared/data"


def sample_networks():
    yield "polblogs", stcm.read_network(DATA / "polblogs/polblogs.gml", strata="value").largest_component(strong=True)
    departments = pl.read_csv(
        DATA / "email_eu_core/email-Eu-core-department-labels.txt", separator=" ", has_header=False
    )
    arcs = pl.read_csv(DATA / "email_eu_core/email-Eu-core.txt", separator=" ", has_header=False)
    yield "email_eu_core", stcm.Network(arcs.to_numpy(), departments[:, 1].to_numpy(), directed=True)
    yield "football", stcm.read_network(DATA / "football/football.gml", strata="value")
    lastfm = DATA / "lastfm_asia"
    nodes = lastfm / "lastfm_asia_target.csv"
    yield "lastfm_asia", stcm.read_network(lastfm / "lastfm_asia_edges.csv", nodes=nodes, strata="target")
    rows = pl.read_csv(DATA / "sociopatterns_primaryschool/primaryschool.csv", separator="\t", has_header=False)
    pupils = pl.DataFrame({"id": pl.concat([rows[:, 1], rows[:, 2]]), "class": pl.concat([rows[:, 3], rows[:, 4]])})
    yield (
        "primary school",
        stcm.read_network(rows[:, 1:3], nodes=pupils.unique().sort("id"), strata="class", directed=False),
    )
