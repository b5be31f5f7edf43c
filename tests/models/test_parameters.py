import numpy as np
import pytest
from scipy import sparse, stats

import stcm

GOOD = {"shares": [1, 3], "degrees": [[0, 1, 1], stats.poisson(2)], "mixing": [[2, 2], [1, 3]]}


def test_arguments_become_normalised_attributes():
    model = stcm.DistributionModel(**GOOD, labels=["young", "old"])
    assert model.shares.tolist() == [0.25, 0.75]
    assert model.mixing.tolist() == [[0.5, 0.5], [0.25, 0.75]]
    assert model.mean_degrees == pytest.approx([1.5, 2])
    assert (model.labels, model.in_degrees, model.in_mixing) == (["young", "old"], None, None)
    with pytest.raises(ValueError, match="read-only"):
        model.shares[0] = 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shares": [1, -1]}, r"shares\[1\] is -1"),
        ({"shares": [0, 0]}, "shares needs at least one weight"),
        ({"shares": ["a", "b"]}, "shares must hold only numbers"),
        ({"shares": np.ones(5001)}, "5,001 strata, and the limit is 5,000"),
        ({"mixing": [[1, np.nan], [1, 1]]}, r"mixing\[0, 1\] is nan"),
        ({"mixing": [[1, 1], [1]]}, "rows of mixing differ in length"),
        ({"mixing": np.ones((2, 3))}, "mixing must be 2 × 2, not 2 × 3"),
        ({"mixing": [[0, 0], [1, 1]]}, "Stratum '0' has contacts"),
        ({"degrees": [[0, 1]]}, "a list of 2 distributions"),
        ({"degrees": [[0, 1], [1, np.inf]]}, r"degrees\[1\]\[1\] is inf"),
        ({"degrees": [[0, 1], stats.norm(3)]}, "continuous"),
        ({"degrees": [[0, 1], stats.poisson]}, "parameters"),
        ({"degrees": [[0, 1], stats.poisson(-1)]}, "invalid parameters"),
        ({"degrees": [[0, 1], stats.randint(-2, 5)]}, "negative degrees"),
        ({"degrees": [[0, 1], stats.zipf(1.5)]}, "Cut its tail"),
        ({"in_mixing": np.eye(2)}, "both in_degrees and in_mixing"),
        ({"labels": ["a"]}, "1 labels for 2 strata"),
        ({"labels": ["a", "a"]}, "'a' names more than one"),
        ({"balance": "none"}, "balance must be"),
    ],
)
def test_bad_distribution_models(change, message):
    with pytest.raises(stcm.StcmError, match=message):
        stcm.DistributionModel(**GOOD | change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0], [[1], [-1]]), r"stubs\[1, 0\] is -1"),
        (([0, 0], [[1], [0.5]]), r"stubs\[1, 0\] is 0.5"),
        (([0, 0], sparse.csr_array([[1], [np.nan]])), r"stubs\[1, 0\] is nan"),
        (([0, 0], [1, 1]), "stubs must be a table"),
        (([0, 0, 0], [[1], [1]]), "nodes × strata"),
        (([0, 1], [[1], [1]]), r"strata\[1\] is 1"),
    ],
)
def test_bad_sequence_models(arguments, message):
    with pytest.raises(stcm.StcmError, match=message):
        stcm.SequenceModel(*arguments)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("polymod", {}, "Give the number of nodes"),
        ("polymod", {"copies": 2}, "Give the number of nodes"),
        ("polymod", {"n": 0}, "n must be a whole number of at least 1"),
        ("polymod", {"n": 10.5}, "not 10.5"),
        ("polymod", {"n": np.inf}, "not inf"),
        ("polymod", {"n": 10**15}, "cannot be held in memory"),
        ("polblogs", {"copies": 2_700_000}, "GB of memory"),
        ("polblogs", {"n": 9, "copies": 2}, "either n or copies"),
        ("polblogs", {"p": 1.01}, "p must be a number from 0 to 1"),
        ("polblogs", {"p": np.nan}, "not nan"),
        ("polblogs", {"p": 0, "clustering": 0.1}, "at most one of"),
        ("polblogs", {"clustering": 2}, "clustering must be a number from 0 to 1"),
        ("polblogs", {"clustering": "high"}, "not 'high'"),
        ("polblogs", {"clustering": {1: 0.5}}, "degree 1 are in no triangle"),
        ("polblogs", {"clustering": {}}, "at least one degree"),
        ("polblogs", {"clustering": 0.3, "method": "paper"}, "takes only p"),
        ("polymod", {"n": 9, "clustering": "observed"}, "fitted to a network"),
        ("polblogs", {"method": "fast"}, "method must be"),
        ("polblogs", {"balance": "average"}, "balance applies to models of distributions"),
        ("polblogs", {"seed": -1}, "seed must be"),
        ("polblogs", {"threads": 0}, "threads must be"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(stcm.StcmError, match=message):
        stcm.load_model(name).sample(**options)


def test_samples_checks_its_options_before_the_first_network():
    with pytest.raises(stcm.StcmError, match="p must be"):
        stcm.load_model("polymod").samples(3, 100, p=2)


def test_pooling_a_sequence():
    pooled = stcm.SequenceModel(list("aab"), [[1, 1], [1, 0], [1, 0]]).to_distribution()
    assert pooled.shares == pytest.approx([2 / 3, 1 / 3])
    assert [pmf.tolist() for pmf in pooled.degrees] == [[0, 0.5, 0.5], [0, 1]]
    assert pooled.mixing == pytest.approx(np.array([[2 / 3, 1 / 3], [1, 0]]))
