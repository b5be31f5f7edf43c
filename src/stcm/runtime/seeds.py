"""Every random result comes from one integer, which its report records."""

import secrets

import numpy as np

from stcm.arrays import whole_number

Seed = int | np.random.Generator | None

_BITS = 53  # what any JSON reader keeps exactly


def integer_seed(seed: Seed) -> int:
    if seed is None:
        return secrets.randbits(_BITS)
    if isinstance(seed, np.random.Generator):
        return int(seed.integers(2**_BITS))
    return whole_number(seed, "seed")
