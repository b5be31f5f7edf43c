"""Progress goes to the `stcm` logger, where the command line or a user's own handler shows it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("stcm")

_step: ContextVar[tuple[str, float] | None] = ContextVar("step", default=None)


def progress(stage: str, done: float = 0.0) -> None:
    """Say which stage is running, and which share of it is done."""
    stage, done = _step.get() or (stage, done)
    log.info("%s: %.0f%%", stage, 100 * done, extra={"stage": stage, "done": done})


@contextmanager
def step(stage: str, done: float) -> Iterator[None]:
    """One step of a long job, which is reported in place of the stages inside it."""
    token = _step.set(_step.get() or (stage, done))
    try:
        progress(stage, done)
        yield
    finally:
        _step.reset(token)
