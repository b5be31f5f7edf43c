"""What passes between a model and the generator."""

from collections.abc import Callable
from typing import Any, NamedTuple

from stcm.arrays import Ints
from stcm.generation.clustering.target import Target
from stcm.generation.plan import Plan
from stcm.report import Balance


class Request(NamedTuple):
    """The checked options of `sample`."""

    n: int | None
    copies: int | None
    p: float
    target: Target | None
    method: str
    balance: str | None

    @property
    def bytes_per_edge(self) -> float:
        """About the most memory that wiring takes."""
        return 128 if self.target else 64 if self.method == "paper" else 24

    def options(self) -> dict[str, Any]:
        """As keywords of `sample`."""
        given = {"n": self.n, "copies": self.copies, **(self.target.option if self.target else {"p": self.p})}
        given |= {"method": self.method, "balance": self.balance}
        return {name: value for name, value in given.items() if value is not None}


class Copies(NamedTuple):
    """A plan's nodes as copies of those of a smaller one: whole copies in order, then perhaps part of one."""

    original: Plan
    of_node: Ints


class Draw(NamedTuple):
    """A model's answer to a request."""

    plan: Plan
    copies: Copies | None = None
    changed_stubs: int = 0
    balance: Balance | None = None
    resized: Callable[[int], "Draw"] | None = None
    """The same draw at another number of nodes, where any is possible."""
