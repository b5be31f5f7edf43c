"""The options with which any command reads a network."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import stcm
from stcm.errors import StcmError


def option(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, show_default=False)


Source = Annotated[Path, typer.Argument(help="A saved folder, a graph file or an edge list.", metavar="NETWORK")]
Strata = Annotated[
    list[str] | None, option("An attribute; repeat it for a product. age:0,20,65 cuts a number.", "NAME")
]
Sheet = Annotated[str | None, option("The worksheet to read.", "NAME")]
Nodes = Annotated[Path | None, option("Network: a table of the nodes' attributes.", "FILE")]
Directed = Annotated[bool | None, option("Network: how to read an edge list.", None, "--directed/--undirected")]
Header = Annotated[bool | None, option("Network: whether row 1 is a header.", None, "--header/--no-header")]
Ends = Annotated[str | None, option("Network: the two columns that hold an edge.", "A,B")]
Missing = Annotated[str | None, option("Network: keep or drop the nodes with no stratum.", "keep|drop")]
Component = Annotated[str | None, option("Network: use only the largest component.", "weak|strong")]

NETWORK_OPTIONS = ("strata", "sheet", "nodes", "directed", "header", "ends", "missing", "component")


def read_network(source: Path, options: dict[str, Any]) -> "stcm.Network":
    """`options` are a command's arguments. Those in `NETWORK_OPTIONS` apply."""
    given = {name: options[name] for name in NETWORK_OPTIONS if options.get(name) is not None}
    component, ends = given.pop("component", None), given.pop("ends", None)
    if component not in (None, "weak", "strong"):
        raise StcmError(f"--component must be weak or strong, not {component!r}.")
    given["strata"] = parse_cuts(given.get("strata", []))
    network = stcm.read_network(source, columns=ends and ends.split(","), **given)
    return network.largest_component(strong=component == "strong") if component else network


def parse_cuts(strata: list[str]) -> dict[str, list[float] | None]:
    """`--strata age:0,20,65 --strata sex`, or `--strata class,sex`."""
    result: dict[str, list[float] | None] = {}
    for entry in strata:
        if cut := re.fullmatch(r"(.+):([-\d., ]+)", entry):
            result[cut[1]] = parse_numbers(cut[2])
        else:
            result |= dict.fromkeys(entry.split(","))
    return result


def parse_numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise StcmError(f"Limits must be numbers with commas between them, such as 0,20,65, not {text!r}.") from None
