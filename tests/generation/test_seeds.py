import os
import random
import subprocess
import sys

import numpy as np
import pytest

import stcm


@pytest.mark.parametrize(
    ("name", "n", "options"),
    [
        ("polymod", 200_000, {}),
        ("polymod", 200_000, {"p": 0.6}),
        ("polymod", 60_000, {"clustering": 0.3}),
        ("polblogs", 40_000, {}),
        ("polblogs", 40_000, {"p": 0.6}),
        ("polblogs", 5000, {"clustering": "observed"}),
    ],
)
def test_any_number_of_threads_gives_the_same_bytes(name, n, options):
    model = stcm.load_model(name)
    assert len({model.sample(n, **options, seed=5, threads=threads).edges.tobytes() for threads in (1, 2, 7)}) == 1


@pytest.mark.parametrize("method", ["exact", "paper"])
def test_the_report_makes_the_network_again(method):
    model = stcm.load_model("polymod")
    fresh = [model.sample(300, method=method, p=0.5, seed=seed) for seed in (None, None, np.random.default_rng(1))]
    nets = [*fresh, *model.samples(3, 300, method=method, p=0.5, seed=2)]
    assert len({net.edges.tobytes() for net in nets}) == 6
    for net in nets:
        assert np.array_equal(model.sample(**net.report.options, seed=net.report.seed).edges, net.edges)


def test_global_random_state_is_untouched():
    def state():
        return random.getstate(), repr(np.random.get_state())  # noqa: NPY002

    before = state()
    for name in ("polymod", "polblogs"):
        for method in ("exact", "paper"):
            stcm.load_model(name).sample(900, p=0.5, method=method)
    assert state() == before


def test_string_hashing_plays_no_part():
    code = "import stcm; print(stcm.SequenceModel(list('xyz' * 4), [[1, 1, 1]] * 12).sample(seed=1).edges.tolist())"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": h}) for h in "12"
    }
    assert len(outputs) == 1
