"""An invented survey, with settings, days, durations and households."""

from functools import cache

import numpy as np
import polars as pl

import stcm

POPULATION = {"0-9": 12, "10-19": 10, "20-39": 28, "40-59": 26, "60-79": 19, "80+": 5}
LIMITS = [0, 20, 60]


@cache
def survey(people=300):
    rng, participants, contacts = np.random.default_rng(0), [], []
    for person in range(people):
        adult = int(rng.integers(22, 88))
        members = [adult, adult - 2, adult % 19, adult % 13][: rng.integers(1, 5 if adult < 60 else 3)]
        age, day, busy = int(rng.choice(members)), person % 7, rng.gamma(3, 1 / 3)
        ages = {f"hh_age_{i + 1}": members[i] if i < len(members) else None for i in range(4)}
        participants.append({"part_id": person, "part_age": age, "dayofweek": day, "hh_size": len(members), **ages})
        out = 0 < day < 6 and rng.random() < 0.8
        places = {
            "home": (len(members) - 0.5, 0, 88, 5),
            "school": (8 * out * (age < 20), 4, 24, 4),
            "work": (6 * out * (20 <= age < 60), 18, 62, 3),
            "shop": (3, 0, 88, 2),
        }
        for place, (mean, youngest, oldest, longest) in places.items():
            for _ in range(rng.poisson(mean * busy)):
                met = {"cnt_age": int(rng.integers(youngest, oldest)), "duration_multi": longest - int(rng.integers(2))}
                contacts.append({"part_id": person, **met, **{f"cnt_{name}": name == place for name in places}})
    return stcm.read_survey(pl.DataFrame(participants), pl.DataFrame(contacts))


@cache
def model(households=None):
    return stcm.fit_survey(survey(), LIMITS, population=POPULATION, layers=True, households=households)


def contacts(network):
    """Each edge with its layer and weight, in any order."""
    return sorted(
        (min(u, v), max(u, v), name, 1 if layer.weights is None else float(layer.weights[i]))
        for name, layer in network.layers.items()
        for i, (u, v) in enumerate(layer.edges.tolist())
    )


def degrees(network):
    return np.bincount(network.edges.ravel(), minlength=network.n)


def is_simple(network):
    keys = np.sort(network.edges, axis=1).astype(np.int64) @ [network.n, 1]
    return len(np.unique(keys)) == len(keys) and (network.edges[:, 0] != network.edges[:, 1]).all()
