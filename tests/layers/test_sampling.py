import numpy as np
import polars as pl
import pytest
import town

import stcm


@pytest.mark.parametrize("households", [None, True])
@pytest.mark.parametrize("n", [1, 2, 7, 30, 300])
def test_a_pair_is_in_one_layer_at_any_size(n, households):
    for seed in range(3):
        network = town.model(households).sample(n, p=seed / 2, seed=seed)
        assert network.n == n
        assert town.is_simple(network)
        assert [len(layer.edges) for layer in network.layers.values()] == [
            x.edges for x in network.report.layers.values()
        ]


def regular(*degrees):
    layers = {f"l{i}": stcm.DistributionModel([1], [np.eye(k + 1)[k]], [[1]]) for i, k in enumerate(degrees)}
    return stcm.LayeredModel(layers, [[1]])


@pytest.mark.parametrize("seed", range(5))
def test_layers_that_fill_the_graph(seed):
    network = regular(4, 4).sample(9, seed=seed)
    assert (len(network.edges), network.report.changed_stubs, town.is_simple(network)) == (36, 0, True)
    assert town.contacts(network.redraw("l1", seed=seed)) == town.contacts(network)
    crowded = regular(6, 4).sample(9, seed=seed)
    assert town.is_simple(crowded)
    assert 2 * len(crowded.edges) + crowded.report.changed_stubs == 90


def test_rare_busy_people_keep_their_degrees():
    """Closing the gap to the total must not give everyone else a contact."""
    model = stcm.DistributionModel([1], [np.bincount([0, 54, 55], [998, 1, 1])], [[1]])
    for seed in range(5):
        assert np.count_nonzero(town.degrees(stcm.LayeredModel({"a": model}, [[1]]).sample(50_000, seed=seed))) < 150


@pytest.mark.parametrize("n", [1500, 20_000])
def test_clustering_by_layer(n):
    wanted = {"school": 0.45, "work": 0.2}
    network = town.model(True).sample(n, clustering=wanted | {"home": 0.3}, seed=1)
    assert town.is_simple(network)
    assert network.report.changed_stubs == 0
    for name, target in (wanted | {"home": 1}).items():
        local = np.array(network.layers[name].to_igraph().transitivity_local_undirected())
        report = network.report.layers[name]
        assert np.nanmean(local) == pytest.approx(target, abs=0.005)
        assert report.clustering_from_degree_2 == pytest.approx(np.nanmean(local), abs=1e-5)
        assert report.clustering == pytest.approx(np.nan_to_num(local).mean(), abs=1e-5)
    assert stcm.measure(network).layers["community"].clustering < 0.02


def test_the_report_makes_the_network_again_on_any_threads():
    network = town.model(True).sample(40_000, clustering={"school": 0.3}, p={"work": 0.5}, threads=1, seed=5)
    again = town.model(True).sample(**network.report.options, seed=network.report.seed, threads=3)
    assert np.array_equal(again.edges, network.edges)
    assert np.array_equal(again.weights, network.weights)
    assert again.nodes.equals(network.nodes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clustering": {"pub": 0.3}}, "names the layer 'pub'"),
        ({"clustering": 0.3, "p": {"work": 0.2}}, "at most one"),
        ({"clustering": {"community": 0.99}}, "In the layer 'community': The target is out of reach"),
        ({"method": "paper"}, "Layers need"),
        ({"n": None}, "number of nodes"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(stcm.StcmError, match=message):
        town.model().sample(**{"n": 300, "seed": 1} | options)


@pytest.mark.parametrize("households", [None, True])
def test_ages_follow_the_population(households):
    network = town.model(households).sample(20_000, seed=1)
    ages = network.nodes["age"].to_numpy()
    assert np.array_equal(np.digitize(ages, town.LIMITS) - 1, network.strata)
    by_band = np.bincount(np.digitize(ages, [10, 20, 40, 60, 80])) / 200
    assert by_band == pytest.approx(list(town.POPULATION.values()), rel=0.01)


def test_households_are_cliques_like_those_of_the_survey():
    network = town.model(True).sample(20_000, seed=1)
    household, home = network.nodes["household"].to_numpy(), network.layers["home"]
    sizes = np.bincount(household)
    assert np.array_equal(town.degrees(home), sizes[household] - 1)
    assert np.array_equal(*household[home.edges.T])
    kinds = town.model(True).households
    assert np.bincount(sizes) / len(sizes) == pytest.approx(np.bincount(kinds.sizes, kinds.shares), abs=0.005)
    # As in the survey, a household has one or two adults, and any children live with two.
    homes = network.nodes.group_by("household").agg(adults=(pl.col("age") >= 20).sum(), size=pl.len())
    assert (homes["adults"] == homes["size"].clip(0, 2)).mean() > 0.995


def test_weights_follow_the_durations():
    model = town.model()
    network = model.sample(20_000, seed=1)
    assert network.weights.mean() == pytest.approx(1, abs=0.05)
    for name, minutes in {"home": [150, 360], "school": [37.5, 150], "community": [2.5, 10]}.items():
        assert np.unique(network.layers[name].weights) * model.durations.unit_minutes == pytest.approx(
            minutes, rel=1e-3
        )
    home = network.layers["home"]
    between = np.sort(network.strata[home.edges], axis=1) @ [3, 1]
    for a, b in ((0, 0), (0, 2), (2, 2)):
        wanted = model.durations.shares["home"][a, b] @ model.durations.values
        assert home.weights[between == 3 * a + b].mean() == pytest.approx(wanted, rel=0.04)


def test_without_leaves_the_rest():
    network = town.model(True).sample(500, seed=1)
    closed = network.without("school")
    assert town.contacts(closed) == [row for row in town.contacts(network) if row[2] != "school"]
    assert closed.nodes.equals(network.nodes)
    assert list(closed.layers) == list(closed.report.layers) == ["home", "work", "community"]
    with pytest.raises(stcm.StcmError, match="no layer 'school'"):
        closed.without("school")
    with pytest.raises(stcm.StcmError, match="no layers"):
        stcm.Network([[0, 1]], [0, 0]).without("school")


def test_a_saved_layer_is_drawn_again(tmp_path):
    town.model(True).sample(3000, clustering=0.2, seed=1).save(tmp_path / "town")
    network = stcm.read_network(tmp_path / "town")
    before, tomorrow = town.contacts(network), network.redraw("community", seed=1)
    old, new = network.layers["community"], tomorrow.layers["community"]

    def weights_by_strata(layer):
        return sorted(zip(np.sort(layer.strata[layer.edges]).tolist(), layer.weights.tolist(), strict=True))

    assert town.contacts(network) == before
    assert town.contacts(tomorrow.without("community")) == town.contacts(network.without("community"))
    assert np.array_equal(town.degrees(new), town.degrees(old))
    assert weights_by_strata(new) == weights_by_strata(old)
    assert len({row[:2] for row in town.contacts(new)} & {row[:2] for row in town.contacts(old)}) < 0.03 * len(
        old.edges
    )
    assert stcm.measure(new).clustering_from_degree_2 == pytest.approx(0.2, abs=0.005)
    assert town.is_simple(tomorrow)
    with pytest.raises(stcm.StcmError, match="made of households"):
        network.redraw("home")
