import numpy as np
import polars as pl
import pytest
import town
from shared_data import shared

import stcm

PEOPLE = {"id": [1, 2, 3], "age": [10, 40, 40], "dayofweek": [1, 2, 0], "hh_size": [2, 1, 1]}
MET = {
    "id": [1, 1, 1, 1, 2, 2, 3],
    "age": [40, 10, 10, 40, 40, 10, 40],
    "home": [1, 1, 0, 0, 0, 0, 1],
    "school": [0, 1, 1, 0, 0, 1, 0],
    "work": [0, 0, 0, None, 1, 1, 0],
    "place": ["flat", "flat", "class", "bus", "office", "class", "flat"],
}
HOMES = {"age_1": [40, 45, 41], "age_2": [10, None, 43]}


def fit(**options):
    options = {"layers": True, "population": {"0-19": 1, "20+": 3}} | options
    return stcm.fit_survey(stcm.read_survey(PEOPLE, MET), [0, 20], **options)


def means(model):
    return {name: layer.mean_degrees.tolist() for name, layer in model.layers.items()}


def test_each_contact_counts_once_on_a_weekday():
    model = fit()
    assert means(model) == {"home": [2, 0], "school": [1, 1], "work": [0, 1], "community": [1, 0]}
    notes = "\n".join(model.info["notes"])
    assert "not of a weekday: 1, of which 0 have no known day (1 contacts)" in notes
    assert "first of home, school, work, community: 2" in notes
    assert "counted in community: 1" in notes
    assert model.balance == "average"


def test_other_days():
    assert means(fit(day="all"))["home"] == [2, 0.5]
    assert means(fit(weights="day"))["home"] == pytest.approx([2, 2 / 4.5])
    weekend = stcm.fit_survey(town.survey(), town.LIMITS, population="sample", layers=True, day="weekend")
    assert len(weekend.sample(500, seed=1).layers["school"].edges) == 0


def test_own_layers():
    model = fit(layers={"day": ["school", "work"], "travel": {"place": ["Bus", "train"]}})
    assert means(model) == {"day": [2, 2], "travel": [1, 0], "community": [1, 0]}
    assert means(fit(layers=["class"])) == {"class": [1, 1], "community": [3, 1]}


def test_visitors_go_to_the_community():
    model = fit(households=HOMES)
    assert model.layer_names == ["home", "school", "work", "community"]
    assert means(model)["community"] == [2, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layers": {"pub": "pub"}}, "no column or setting 'pub'"),
        ({"layers": {"bus": "place"}}, "other values than yes and no"),
        ({"layers": {"bus": {"place": "tram"}}}, "No contact meets"),
        ({"layers": ["home", "home"]}, "Two layers"),
        ({"layers": 4}, "must be text"),
        ({"day": "monday"}, "day must be"),
        ({"households": True}, "does not give the ages"),
        ({"households": HOMES, "layers": ["school"]}, "replace the layer 'home'"),
        ({"households": {"age_1": [40]}}, r"member in the group \[0,20\)"),
        ({"households": {"age_1": [40], "age_2": [5]}}, "No mix of these households"),
        ({"households": {"rooms": [4]}}, "needs the columns household and age"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(stcm.StcmError, match=message):
        fit(**options)


def test_tables_of_households_in_both_forms(tmp_path):
    (tmp_path / "long.csv").write_text("Household;Age\na;40\nb;45\nc;41\na;10\nc;43\nd;30\nd;NA\n")
    long, wide = fit(households=tmp_path / "long.csv"), fit(households=HOMES)
    assert long.households.to_json() == wide.households.to_json()
    assert "long.csv: households left out for a member of unknown age: 1" in long.info["notes"]


def test_a_matrix_for_each_layer():
    matrices = {"home": [[2, 3], [1, 1]], "school": np.array([[8, 0], [0, 0]])}
    options = {"population": {"0-19": 1, "20-59": 3}, "age_limits": [0, 20]}
    measures = stcm.measure(stcm.fit_matrix(matrices, **options).sample(4000, seed=1))
    assert measures.layers["home"].mean_degrees == pytest.approx([5, 2], abs=0.01)
    assert measures.layers["school"].mean_degrees == pytest.approx([8, 0], abs=0.01)
    assert measures.network.nodes["age"].max() == 59
    with_homes = stcm.fit_matrix(matrices, **options, households=HOMES).sample(4000, seed=1)
    assert list(with_homes.layers) == ["home", "school", "community"]
    assert stcm.measure(with_homes).mean_degrees == pytest.approx([13, 2], abs=0.02)


def test_a_country():
    layered, whole = (stcm.fit_country("Kenya", [0, 20, 60], layers=layers) for layers in (True, False))
    assert layered.layer_names == ["home", "school", "work", "community"]
    assert layered.to_distribution().mean_degrees == pytest.approx(whole.mean_degrees, rel=1e-3)


@pytest.mark.parametrize("households", [None, True])
def test_britain(households):
    diaries = stcm.read_survey(shared("data/polymod")).where(country="GB")
    population = shared("data/contact_matrices/United_Kingdom/demographic/age_distribution.csv")
    model = stcm.fit_survey(diaries, population=population, layers=True, households=households)
    network = model.sample(100_000, seed=1)
    assert town.is_simple(network)
    assert (network.report.lost_stubs, network.report.changed_stubs) == (0, 0)
    infants_at_work = town.degrees(network.layers["work"])[network.strata == 0]
    assert infants_at_work.var() == pytest.approx(infants_at_work.mean(), rel=0.1)  # only others report them
    if households:
        assert network.n / network.nodes["household"].n_unique() == pytest.approx(2.25, abs=0.01)
        return
    # The survey's own figures, counted here without the fit.
    weekdays, limits = diaries.where(dayofweek=range(1, 6)), [0, 5, 12, 18, 30, 50, 65]
    setting = pl.coalesce(*(pl.when(f"cnt_{name}").then(i) for i, name in enumerate(["home", "school", "work"])), 3)
    layered = stcm.Survey(weekdays.days, weekdays.contacts.with_columns(setting=setting), [])
    layered = layered.where(
        part_id=set(weekdays.days["part_id"]) - set(weekdays.contacts.filter(pl.col("cnt_age").is_null())["part_id"])
    )
    measures, reported = stcm.measure(network), []
    for code, layer in enumerate(measures.layers.values()):
        part = layered.where(setting=code)
        target = np.asarray(part.contact_matrix(limits, population=population, symmetric=True)).sum(axis=1)
        assert layer.mean_degrees == pytest.approx(target, rel=0.02)
        reported.append(np.bincount(part.contacts["diary"], minlength=len(part.days)))
    group = np.digitize(layered.days["part_age"], limits) - 1
    covariance = np.cov(reported, aweights=(model.shares / np.bincount(group))[group])
    spread = np.sqrt(covariance.diagonal())
    assert measures.layer_correlations == pytest.approx(covariance / np.outer(spread, spread), abs=0.05)
