"""The plan: who has which stubs. Every model makes one, and every method wires one.

Stubs that may trade places share a *pool*. Where each node's count towards each stratum is fixed, a pool holds one
stratum's stubs towards one stratum; where only degrees are fixed, it holds all the stubs of one stratum. In- and
out-stubs never share a pool. A node's stubs in one pool are a *port*.
"""

from typing import Any, NamedTuple

from stcm.arrays import Ints
from stcm.report import Balance


class Request(NamedTuple):
    """The checked options of `sample`."""

    n: int | None
    copies: int | None
    p: float
    method: str
    balance: str | None


class Plan(NamedTuple):
    strata: Ints


class Draw(NamedTuple):
    plan: Plan
    changed_stubs: int
    balance: Balance | None
    attributes: dict[str, Any]
