"""What passes between a model and the generator."""

from typing import Any, NamedTuple

from stcm.generation.plan import Plan
from stcm.report import Balance


class Request(NamedTuple):
    """The checked options of `sample`."""

    n: int | None
    copies: int | None
    p: float
    method: str
    balance: str | None

    @property
    def bytes_per_edge(self) -> float:
        """About the most memory that wiring takes."""
        return 64 if self.method == "paper" else 24


class Draw(NamedTuple):
    """A model's answer to a request."""

    plan: Plan
    copy_size: int
    """The nodes in one copy of the model."""
    attributes: dict[str, Any]
    binding: bool = False
    """Whether stubs that no simple graph has are the model's fault, and so an error."""
    changed_stubs: int = 0
    balance: Balance | None = None
