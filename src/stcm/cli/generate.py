"""`stcm generate`: a model to a network on disk."""

from pathlib import Path
from typing import Annotated, Any

import typer

import stcm
from stcm.cli.console import AsJson, Force, ReportPath, Threads, check_report, show, showing_progress
from stcm.errors import StcmError
from stcm.io.formats import output_format
from stcm.runtime.output import check_target


def generate(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder, or a .graphml, .gml, .gexf, .net or .npz file.")
    ],
    model: Annotated[str | None, typer.Argument(help="A model file, or polymod, polymod-paper or polblogs.")] = None,
    country: Annotated[str | None, typer.Option(help="Use this country's contact matrix, in place of MODEL.")] = None,
    n: Annotated[float | None, typer.Option("-n", metavar="COUNT", help="The number of nodes: 1000000 or 1e6.")] = None,
    copies: Annotated[int | None, typer.Option(help="Copies of a fitted network's nodes, in place of -n.")] = None,
    p: Annotated[float | None, typer.Option("-p", help="From 0 (no triangles closed) to 1 (the most).")] = None,
    clustering: Annotated[
        str | None,
        typer.Option(help="In place of -p: a mean (0.3), observed, or a value for some degrees (2:0.8,10:0.4)."),
    ] = None,
    transitivity: Annotated[float | None, typer.Option(help="In place of -p: the global coefficient.")] = None,
    method: Annotated[str, typer.Option(help="exact loses no stub; paper is the published procedure.")] = "exact",
    balance: Annotated[
        str | None, typer.Option(help="What to keep where the model is not reciprocal: degrees or average.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Without it, a seed is drawn and reported.")] = None,
    threads: Threads = None,
    format: Annotated[str | None, typer.Option(help="A folder's tables: csv (the default) or parquet.")] = None,
    report: ReportPath = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Draw a network from a model and save it."""
    if (model is None) == (country is None):
        raise StcmError("Give either a model or --country.")
    output_format(output, format)
    check_target(output, force)
    check_report(report, force, output)
    options: dict[str, Any] = {"n": n, "copies": copies, "p": p, "method": method, "balance": balance}
    options |= {"clustering": _clustering(clustering), "transitivity": transitivity}
    with showing_progress():
        recipe = stcm.fit_country(str(country)) if model is None else stcm.load_model(model)
        network = recipe.sample(**options, seed=seed, threads=threads)
        network.save(output, format=format, overwrite=force)
        if report is not None:
            page = stcm.network_page(stcm.measure(network, threads=threads), recipe, title=output.name)
            page.save(report, overwrite=force)
    size = {"nodes": network.n, "edges": len(network.edges), "directed": network.directed}
    links = "arcs" if network.directed else "edges"
    show(
        f"Wrote {output}: {network.n:,} nodes, {len(network.edges):,} {links}\n{network.report}"
        + f"\nWrote {report}" * (report is not None),
        {"output": str(output), **size, "report": network.report.to_dict()},
        as_json,
    )


def _clustering(text: str | None) -> str | float | dict[int, float] | None:
    if text is None or text == "observed":
        return text
    try:
        if ":" not in text:
            return float(text)
        return {int(degree): float(value) for degree, value in (pair.split(":") for pair in text.split(","))}
    except ValueError:
        raise StcmError(f"--clustering must look like 0.3, observed or 2:0.8,10:0.4, not {text!r}.") from None
