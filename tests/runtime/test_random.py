import numba
import numpy as np
import pytest
from scipy import stats

from stcm.runtime.random import hypergeometric, pick, shuffle, stream


@numba.njit
def repeat(draw, count, *arguments):
    return np.array([draw(*arguments) for _ in range(count)])


@pytest.fixture
def random():
    return stream(np.random.default_rng(1))


@pytest.mark.parametrize(("good", "total", "draws"), [(3, 10, 8), (40, 1000, 100), (10**5, 10**10, 10**7)])
def test_hypergeometric(random, good, total, draws):
    values, seen = np.unique(repeat(hypergeometric, 50_000, random, good, total, draws), return_counts=True)
    expected = 50_000 * stats.hypergeom(total, good, draws).pmf(values)
    common = expected > 5
    assert seen[common].sum() > 49_900
    assert stats.chisquare(seen[common], expected[common], sum_check=False).pvalue > 0.001


def test_pick_follows_the_weights_and_skips_zeros(random):
    weights = np.array([0, 1, 0, 0, 3, 2, 0.0])
    seen = np.bincount(repeat(pick, 60_000, random, np.r_[9, weights.cumsum()], 1, 8) - 1, minlength=7)
    assert not seen[weights == 0].any()
    assert stats.chisquare(seen[weights > 0], 10_000 * weights[weights > 0]).pvalue > 0.001


def test_shuffle_is_uniform(random):
    rows = np.tile(np.arange(4, dtype=np.int32), (12_000, 1))
    for row in rows:
        shuffle(random, row)
    counts = np.unique(rows, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.001
