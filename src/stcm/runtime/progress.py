"""Progress goes to the `stcm` logger, where the command line or a user's own handler shows it."""

import logging

log = logging.getLogger("stcm")


def progress(stage: str, done: float = 0.0) -> None:
    """Say which stage is running, and which share of it is done."""
    log.info("%s: %.0f%%", stage, 100 * done, extra={"stage": stage, "done": done})
