"""Households: which kinds there are, and who lives in which."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np

from stcm.arrays import Floats, Ints, counts, weights
from stcm.errors import StcmError
from stcm.runtime.jit import kernel
from stcm.runtime.random import shuffle, stream

OLDEST = 125
MAX_SIZE = 1000


class Homes(NamedTuple):
    household: Ints
    """Each node's household, numbered from 0."""
    degrees: Ints
    edges: Ints


class Households(NamedTuple):
    """Kinds of household. Kind `k` has `sizes[k]` members, whose ages follow those of earlier kinds in `ages`."""

    sizes: Ints
    ages: Ints
    shares: Floats
    """Each kind's share of all households."""

    @classmethod
    def of(cls, members: Iterable[Iterable[int]], shares: Floats) -> Self:
        homes = [list(ages) for ages in members]
        sizes, ages = np.array(list(map(len, homes)), np.int32), counts(list(chain(*homes)), "ages", 1)
        if not homes or len(shares) != len(homes) or not np.isclose(shares.sum(), 1):
            raise StcmError("The households need shares that sum to 1, one for each kind.")
        if not 1 <= sizes.min() <= sizes.max() <= MAX_SIZE or ages.max() > OLDEST:
            raise StcmError(f"A household must have from 1 to {MAX_SIZE:,} members, of ages up to {OLDEST}.")
        return cls(sizes, ages.astype(np.uint8), shares)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        return cls.of(content["ages"], weights(content["shares"], "shares", 1))

    def to_json(self) -> dict[str, Any]:
        ages = [own.tolist() for own in np.split(self.ages, self.sizes.cumsum()[:-1])]
        return {"ages": ages, "shares": self.shares.tolist()}

    @property
    def mean_size(self) -> float:
        return float((self.shares * self.sizes).sum())

    def members(self, limits: Floats) -> Floats:
        """Kinds × age groups: the members in each."""
        table = np.zeros((len(self.sizes), len(limits)))
        group = np.maximum(np.searchsorted(limits, self.ages, side="right") - 1, 0)
        np.add.at(table, (np.repeat(np.arange(len(self.sizes)), self.sizes), group), 1)
        return table

    def contacts(self, limits: Floats) -> tuple[list[Floats], Floats]:
        """For each age group, weights over its number of housemates, and its mean housemates in each group."""
        members = self.members(limits)
        people = members * self.shares[:, None]
        totals = people.sum(axis=0)
        pairs = np.einsum("ka,kb->ab", people, members) - np.diag(totals)
        degrees = [np.bincount(self.sizes - 1, own).astype(np.float64) if own.any() else np.ones(1) for own in people.T]
        return degrees, np.maximum(pairs, 0) / np.where(totals > 0, totals, 1)[:, None]

    def settle(self, n: int, rng: np.random.Generator) -> Homes:
        """Put `n` nodes, which run from young to old, into households.

        The youngest member of all becomes the youngest node, and so on. So the nodes keep the population's ages
        exactly, and a member's age is near to the one in the data.
        """
        # Evenly spaced draws give each kind its share to within one household.
        count = int(n / self.mean_size) + 1
        reached = (self.shares.cumsum() * count + rng.random()).astype(np.int64)
        kinds = np.repeat(np.arange(len(self.sizes), dtype=np.int32), np.diff(reached, prepend=0))
        while (lacking := n - int(self.sizes.take(kinds).sum())) > 0:
            more = rng.choice(len(self.sizes), int(lacking / self.mean_size) + 1, p=self.shares / self.shares.sum())
            kinds = np.concatenate([kinds, more], dtype=np.int32)
        shuffle(stream(rng), kinds)
        first = self.sizes.cumsum() - self.sizes
        next_node = np.zeros(OLDEST + 2, np.int64)
        pairs = _count_ages(kinds, first, self.sizes, self.ages, n, next_node)
        homes = Homes(np.empty(n, np.int32), np.empty(n, np.int32), np.empty((pairs, 2), np.int32))
        _move_in(kinds, first, self.sizes, self.ages, next_node.cumsum(), np.empty(MAX_SIZE, np.int32), homes)
        return homes


@kernel
def _count_ages(kinds: Ints, first: Ints, sizes: Ints, ages: Ints, n: int, people: Ints) -> int:
    """Count the first `n` members, each one place above their age, and return the pairs that share a household."""
    pairs = 0
    for kind in kinds:
        size = min(sizes[kind], n)
        for member in range(first[kind], first[kind] + size):
            people[ages[member] + 1] += 1
        pairs, n = pairs + size * (size - 1) // 2, n - size
    return pairs


@kernel
def _move_in(kinds: Ints, first: Ints, sizes: Ints, ages: Ints, next_node: Ints, inside: Ints, homes: Homes) -> None:
    """The last household is cut to fit. Members are listed from the oldest, so it keeps those."""
    household, degrees, edges = homes
    left, count = len(household), 0
    for home in range(len(kinds)):
        size = min(sizes[kinds[home]], left)
        for member in range(size):
            age = ages[first[kinds[home]] + member]
            node = next_node[age]
            next_node[age] += 1
            inside[member], household[node], degrees[node] = node, home, size - 1
            for other in range(member):
                edges[count, 0], edges[count, 1] = inside[other], node
                count += 1
        left -= size
