"""`stcm reproduce`: the paper's study to a folder."""

from pathlib import Path
from typing import Annotated

import typer

import stcm
from stcm.cli.console import AsJson, Force, Threads, show, showing_progress
from stcm.cli.reading import option
from stcm.errors import StcmError


def reproduce(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write.")],
    full: Annotated[bool, typer.Option("--full", help="The paper's sizes and 100 repeats. It takes hours.")] = False,
    nodes: Annotated[str | None, option("Other sizes for POLYMOD's networks.", "1000,1e4")] = None,
    copies: Annotated[str | None, option("Other numbers of copies of the blogs.", "1,2,5")] = None,
    repeats: Annotated[int | None, option("The networks for each point: 5, or 100 with --full.")] = None,
    seed: Annotated[int, typer.Option(help="Decides everything but the times.")] = 0,
    threads: Threads = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Rerun the paper's evaluation: its figures, their data and one page. If stopped, run it again to go on."""
    with showing_progress():
        study = stcm.reproduce(
            output,
            full=full,
            nodes=_sizes(nodes, "--nodes"),
            copies=_sizes(copies, "--copies"),
            repeats=repeats,
            seed=seed,
            threads=threads,
            overwrite=force,
        )
    show("\n".join([*study["summary"], f"Wrote {output / 'index.html'}"]), {"output": str(output), **study}, as_json)


def _sizes(text: str | None, name: str) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise StcmError(f"{name} must be numbers with commas between them, not {text!r}.") from None
