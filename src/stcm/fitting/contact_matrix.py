"""Mean contacts between strata."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stcm.arrays import Floats, Ints
from stcm.errors import StcmError


@dataclass(frozen=True, eq=False)
class ContactMatrix:
    """Row `a` holds the contacts that a participant in stratum `a` has with each stratum, on a mean day."""

    values: Floats
    labels: list[str]
    participants: Ints
    """How many stand behind each row."""
    notes: list[str]
    """What was left out, and why."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def __repr__(self) -> str:
        width = max(8, *map(len, self.labels)) + 1
        lines = [" " * width + "".join(label.rjust(width) for label in self.labels)]
        for label, row in zip(self.labels, self.values, strict=True):
            lines.append(label.ljust(width) + "".join(f"{value:{width}.4f}" for value in row))
        return "\n".join(lines + self.notes)


def symmetrised(matrix: Floats, population: Floats, labels: list[str]) -> Floats:
    """The mean of what each side of a pair of strata reports, as contacts for each person."""
    if not population.all():
        raise StcmError(f"The population has nobody in the group {labels[population.argmin()]}. Choose wider groups.")
    totals = matrix * population[:, None]
    result: Floats = (totals + totals.T) / (2 * population[:, None])
    return result
