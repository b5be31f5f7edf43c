"""Count a survey's contacts by stratum, by the conventions of the R package socialmixr."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from stcm.arrays import Flags, Floats, Ints
from stcm.errors import StcmError
from stcm.fitting.groups import TOO_YOUNG, UNKNOWN, Factor, factor, product_labels, sizes
from stcm.io import cells
from stcm.io.populations import Population, read_population

Names = str | Iterable[str]

_WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]


class Tally(NamedTuple):
    labels: list[str]
    strata: Ints
    """The stratum of each diary day that counts."""
    degrees: Ints
    weights: Floats
    matrix: Floats
    """Mean contacts a day."""
    participants: Ints
    population: Floats | None
    notes: list[str]
    factors: list[Factor]
    table: Population | Floats | None
    """The population as it was given; `None` if it is the sample."""
    day_kept: Flags
    contact_kept: Flags
    met: Ints
    """The stratum of each contact that counts."""


def tally(
    days: pl.DataFrame,
    contacts: pl.DataFrame,
    age_limits: Iterable[float],
    strata: Names,
    population: Any,
    weights: Names | None,
    unknown_contacts: str,
) -> Tally:
    factors = [factor(days, contacts, name, age_limits) for name in dict.fromkeys(as_names(strata))]
    if not factors:
        raise StcmError("strata must name at least one attribute.")
    labels, notes = product_labels(factors), list[str]()
    person, diary = days["part_id"].rank("dense").to_numpy().astype(np.int64), contacts["diary"].to_numpy()
    day_kept, contact_kept = _select(factors, person, diary, unknown_contacts, notes)
    shape, count = [len(factor.labels) for factor in factors], len(labels)
    own, met = np.zeros(len(days), np.int64), np.zeros(len(contacts), np.int64)
    for size, part in zip(shape, factors, strict=True):
        own, met = own * size + part.of_days, met * size + part.of_contacts
    people = np.bincount(np.unique((person * count + own)[day_kept]) % max(count, 1), minlength=count)
    if not people.all() or not count:
        empty = [label for label, number in zip(labels, people, strict=True) if not number]
        raise StcmError(
            "\n".join([f"No participant is in the group {cells.listing(empty)}. Choose wider groups.", *notes])
        )

    is_sample = isinstance(population, str) and population.lower() == "sample"
    table = None if population is None or is_sample else read_population(population, [f.name for f in factors])
    notes += table.notes if isinstance(table, Population) else []
    by_stratum = (
        people.astype(float)
        if is_sample
        else None
        if table is None
        else sizes(table, factors, people.astype(float), notes)
    )

    weight = np.zeros(len(days))
    weight[day_kept] = 1
    for name in as_names(weights):
        if name != "age" or not is_sample:
            weight[day_kept] *= _weights(days.filter(day_kept), name, table, notes)
    totals = np.bincount(own[day_kept], weight[day_kept], count)
    if not totals.all():
        raise StcmError(f"Every participant in the group {labels[totals.argmin()]} has the weight 0.")
    diary, met = diary[contact_kept], met[contact_kept]
    matrix = np.bincount(own[diary] * count + met, weight[diary], count**2).reshape(count, count) / totals[:, None]
    degrees = np.bincount(diary, minlength=len(days))
    by_day = own[day_kept], degrees[day_kept], weight[day_kept]
    return Tally(labels, *by_day, matrix, people, by_stratum, notes, factors, table, day_kept, contact_kept, met)


def as_names(names: Names | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _select(factors: list[Factor], person: Ints, diary: Ints, rule: str, notes: list[str]) -> tuple[Flags, Flags]:
    """Which days and contacts count. Each that does not is noted once, under the first reason that applies."""
    if rule not in ("drop-participant", "drop-contact"):
        raise StcmError(f'unknown_contacts must be "drop-participant" or "drop-contact", not {rule!r}.')
    day_kept, contact_kept = np.ones(len(person), bool), np.ones(len(diary), bool)

    def drop_days(rows: Flags, reason: str) -> None:
        rows = rows & day_kept
        if rows.any():
            theirs = contact_kept & rows[diary]
            notes.append(
                f"Participants left out {reason}: {len(np.unique(person[rows])):,} ({theirs.sum():,} contacts)"
            )
            day_kept[rows], contact_kept[theirs] = False, False

    def drop_contacts(rows: Flags, reason: str) -> None:
        if count := np.count_nonzero(rows & contact_kept):
            notes.append(f"Contacts left out {reason}: {count:,}")
            contact_kept[rows] = False

    for part in factors:
        drop_days(part.of_days == UNKNOWN, f"for their unknown {part.name}")
        drop_days(part.of_days == TOO_YOUNG, "below the first age limit")
    for part in factors:
        unknown = part.of_contacts == UNKNOWN
        what = f"unknown {part.name}" + (", or one that no participant has" if part.limits is None else "")
        if rule == "drop-participant":
            drop_days(np.isin(person, person[diary[unknown & contact_kept]]), f"for a contact of {what}")
        drop_contacts(unknown, f"for their {what}")
        drop_contacts(part.of_contacts == TOO_YOUNG, "below the first age limit")
    return day_kept, contact_kept


def _weights(days: pl.DataFrame, name: str, population: Population | Floats | None, notes: list[str]) -> Floats:
    if name in ("day", "dayofweek"):
        return _day_weights(days, notes)
    if name == "age":
        return _age_weights(days, population)
    column = cells.find([name], days.columns)
    if column is None:
        raise StcmError(f'weights must be "day", "age" or one of {cells.listing(days.columns[1:])}, not {name!r}.')
    values = days[column].cast(pl.Float64, strict=False).to_numpy()
    if (bad := ~(np.isfinite(values) & (values >= 0))).any():
        row = days.row(int(bad.argmax()), named=True)
        raise StcmError(f"Participant {row['part_id']} has the weight {row[column]!r}, but needs a number from 0 up.")
    return values


def day_kinds(days: pl.DataFrame) -> Ints:
    """0 for a weekday, 1 for a weekend day, and 2 for a day of unknown date."""
    if "dayofweek" not in days.columns:
        return np.full(len(days), 2)
    text = cells.as_text(days["dayofweek"]).str.to_lowercase().str.head(3)
    is_weekend = {spelling: day % 6 == 0 for day, name in enumerate(_WEEKDAYS) for spelling in (name, str(day))}
    if odd := set(text.drop_nulls()) - set(is_weekend):
        raise StcmError(f"dayofweek holds {min(odd)!r}, but must be a day's English name, or 0 (Sunday) to 6.")
    return text.replace_strict(is_weekend, default=2, return_dtype=pl.Int64).to_numpy()


def _day_weights(days: pl.DataFrame, notes: list[str]) -> Floats:
    """Weekdays share a weight of 5, and weekend days one of 2. A day of unknown date gets the mean weight."""
    kind = day_kinds(days)
    if (kind == 2).all():
        raise StcmError("Weights by day need the column dayofweek, in which 0 is Sunday.")
    counts = np.bincount(kind, minlength=3)
    if counts[2]:
        notes.append(f"Diaries of an unknown weekday, which get the mean weight: {counts[2]:,}")
    result: Floats = (np.array([5, 2, 7]) / np.maximum([counts[0], counts[1], len(kind)], 1))[kind]
    return result


def _age_weights(days: pl.DataFrame, population: Population | Floats | None) -> Floats:
    """The population's share over the sample's, for each year of age."""
    if not isinstance(population, Population):
        raise StcmError("Weights by age need a population by age: a table, a mapping or a country.")
    if "part_age" not in days.columns or days["part_age"].has_nulls():
        raise StcmError("Weights by age need every participant's age. Add age to the strata.")
    years = days["part_age"].to_numpy().astype(np.int64)
    ages = np.arange(years.min(), years.max() + 2, dtype=float)
    people = population.counts @ population.age_shares(ages, open_until=ages[-1])
    result: Floats = people[years - years.min()] / np.bincount(years)[years]
    return result
