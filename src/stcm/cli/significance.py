"""`stcm test`: a network against a null model."""

from pathlib import Path
from typing import Annotated, Any

import typer

import stcm
from stcm.cli import reading
from stcm.cli.console import AsJson, Force, Threads, check_report, show, showing_progress


def significance(
    source: reading.Source,
    strata: reading.Strata = None,
    statistic: Annotated[
        list[str] | None,
        reading.option(
            "triangles, clustering, transitivity, assortativity, reciprocity, mean_distance, triad_census or "
            "strata_edges. Repeat it, or use commas.",
            "NAME",
            "--statistic",
            "--statistics",
        ),
    ] = None,
    keep: Annotated[str, typer.Option(help="What the null model keeps: stubs, blocks or degrees.")] = "stubs",
    samples: Annotated[int, typer.Option(help="The number of null samples.")] = 999,
    alternative: Annotated[str, typer.Option(help="two-sided, greater or less.")] = "two-sided",
    output: Annotated[
        Path | None, reading.option("Also write a page.", "FILE.html", "--output", "-o", "--report")
    ] = None,
    sheet: reading.Sheet = None,
    nodes: reading.Nodes = None,
    directed: reading.Directed = None,
    header: reading.Header = None,
    ends: reading.Ends = None,
    missing: reading.Missing = None,
    component: reading.Component = None,
    seed: Annotated[int | None, typer.Option(help="Without it, a seed is drawn and reported.")] = None,
    threads: Threads = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Test whether a network is unusual among random graphs that keep part of its structure."""
    options: dict[str, Any] = locals()
    check_report(output, force, source)
    names = statistic and [name.strip().replace("-", "_") for entry in statistic for name in entry.split(",")]
    with showing_progress():
        network = reading.read_network(source, options)
        passed_on = {name: options[name] for name in ("keep", "samples", "alternative", "seed", "threads")}
        result = stcm.null_test(network, names, **passed_on)
        if output is not None:
            result.page(f"Null test of {source.resolve().name}").save(output, overwrite=force)
    paragraphs = [str(result), str(network.report), f"Wrote {output}" * (output is not None)]
    show("\n\n".join(filter(None, paragraphs)), result.to_dict() | {"report": network.report.to_dict()}, as_json)
