import json

import networkx
import numpy as np
import pytest
from graphs import networks
from hypothesis import given
from scipy import stats
from typer.testing import CliRunner

import stcm
from stcm.cli.app import app

CLUB = stcm.read_network(networkx.karate_club_graph(), strata="club")
WEIGHTS = np.random.default_rng(0).random((34, 34))


def without_ties(net):
    return (WEIGHTS + WEIGHTS.T)[tuple(net.edges.T)].sum()


@given(networks(15))
def test_the_triad_census_agrees_with_networkx(net):
    expected = networkx.triadic_census(net.to_networkx().to_directed())
    assert dict.fromkeys(expected, 0) | stcm.measure(net).triad_census == expected


def test_scores_follow_from_the_samples():
    values = np.array([stcm.measure(net).triangles for net in stcm.null_samples(CLUB, 200, seed=1)])
    greater, less = (np.sum(values >= 45) + 1) / 201, (np.sum(values <= 45) + 1) / 201
    assert 45 in values
    for alternative, p_value in ("greater", greater), ("less", less), ("two-sided", 2 * min(greater, less)):
        outcome = stcm.null_test(CLUB, "triangles", samples=200, alternative=alternative, seed=1)["triangles"]
        assert (outcome.observed, outcome.null_distribution.tolist()) == (45, values.tolist())
        assert outcome.p_value == outcome.adjusted_p_value == pytest.approx(p_value)
        assert outcome.z_score == pytest.approx((45 - values.mean()) / values.std(ddof=1))


def test_holm_leaves_out_what_is_fixed():
    def summed_in_edge_order(net):
        return np.sqrt(net.edges.ravel()).sum()

    result = stcm.null_test(
        CLUB, ["clustering", "strata_edges", "mean_distance", without_ties, summed_in_edge_order], seed=1
    )
    assert [name for name in result if result[name].fixed] == [
        "strata_edges[Mr. Hi – Mr. Hi]",
        "strata_edges[Mr. Hi – Officer]",
        "strata_edges[Officer – Officer]",
        "summed_in_edge_order",
    ]
    assert result["summed_in_edge_order"].p_value is None
    raw, adjusted = np.transpose(sorted((o.p_value, o.adjusted_p_value) for o in result.values() if not o.fixed))
    assert adjusted == pytest.approx(np.minimum(np.maximum.accumulate(raw * [3, 2, 1]), 1))


def test_homophily_shows_against_degrees_alone():
    outcome = stcm.null_test(CLUB, "strata_edges", keep="degrees", samples=99, seed=1)["strata_edges[Mr. Hi – Officer]"]
    assert (outcome.observed, outcome.p_value) == (11, 0.02)
    assert outcome.z_score < -5


def test_p_values_are_valid_on_networks_from_the_null():
    options = {"keep": "blocks", "samples": 19, "alternative": "greater", "threads": 1}
    results = [
        stcm.null_test(net, ["triangles", without_ties], seed=seed, **options)
        for seed, net in enumerate(stcm.null_samples(CLUB, 200, keep="blocks", seed=1000))
    ]
    tied, untied = (np.array([result[name].p_value for result in results]) for name in ("triangles", "without_ties"))
    assert stats.chisquare(np.bincount(np.rint(20 * untied).astype(int), minlength=21)[1:]).pvalue > 0.001
    for level in (0.05, 0.1, 0.25, 0.5):
        assert stats.binomtest(int(np.sum(tied <= level)), 200, level, alternative="greater").pvalue > 0.01


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"statistics": "triangle"}, "'triangle' is no statistic.*triad_census"),
        ({"statistics": []}, "at least one"),
        ({"statistics": [lambda net: 1, lambda net: 2]}, "Two statistics are named"),
        ({"statistics": {"odd": lambda net: float("nan")}}, "odd gave nan"),
        ({"statistics": {"odd": lambda net: {tuple(net.edges[-1]): 1}}}, "some networks and not for others"),
        ({"keep": "edges"}, "keep must be"),
        ({"samples": 0}, "samples must be"),
        ({"alternative": "both"}, "alternative must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(stcm.StcmError, match=message):
        stcm.null_test(CLUB, **options, seed=1)


def test_too_few_samples_are_not_taken_for_no_effect():
    assert "none can reach" in str(stcm.null_test(CLUB, samples=20, seed=1))


def test_the_command_and_its_page(tmp_path):
    stcm.Network(CLUB.edges, CLUB.strata, labels=["<b>&$x", "$"]).save(tmp_path / "club")
    arguments = f"test {tmp_path}/club --statistic triangles,strata_edges --keep degrees --samples 50 --seed 1 --json"
    done = CliRunner().invoke(app, [*arguments.split(), "-o", str(tmp_path / "page.html")], catch_exceptions=False)
    expected = stcm.null_test(CLUB, "triangles", keep="degrees", samples=50, seed=1).to_dict()["statistics"]
    assert (
        json.loads(done.stdout)["statistics"]["triangles"]["null_distribution"]
        == expected["triangles"]["null_distribution"]
    )
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "strata_edges[&lt;b&gt;&amp;$x – $]" in page
    assert "<b>" not in page
