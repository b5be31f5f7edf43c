"""`reproduce`: run the grid, and write the study's folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from stcm.arrays import whole_number
from stcm.errors import StcmError
from stcm.reports.canvas import Picture
from stcm.runtime.memory import check_size
from stcm.runtime.output import STUDY_MANIFEST, PathLike, check_target, whole_output
from stcm.runtime.progress import log, step
from stcm.runtime.versioned import write_versioned
from stcm.study.cells import run_cell, source
from stcm.study.claims import check_claims, size_text
from stcm.study.figures import CASES, TRENDS, exhibits
from stcm.study.grid import BLOGS, POLYMOD, Cell, Grid, make_grid
from stcm.study.journal import Journal
from stcm.study.laws import fit_laws
from stcm.study.page import study_page, summary
from stcm.study.results import Results, name_of

FORMAT_VERSION = 1
PAGE = "index.html"

_MOST_EDGES_PER_NODE = 20
_BYTES_PER_EDGE = 128


def reproduce(
    path: PathLike,
    *,
    full: bool = False,
    nodes: Iterable[float] | None = None,
    copies: Iterable[float] | None = None,
    repeats: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Run the paper's evaluation, and write its figures, their data and one page to a folder.

    A run that was stopped goes on when it is called again with the same options. The result is the content of the
    folder's `study.json`: the grid, a summary, the fitted laws, and the paper's statements with their verdicts.

    Parameters
    ----------
    full
        The paper's sizes and 100 repeats, which take hours, in place of a grid that takes minutes.
    nodes, copies, repeats
        Replace the sizes of POLYMOD's networks, the copies of the blogs, and the networks for each point.
    threads
        For measuring; all cores by default. Networks are drawn on one thread, as the paper's were.
    """
    grid = make_grid(full, nodes, copies, repeats, seed)
    threads = None if threads is None else whole_number(threads, "threads", 1)
    target = check_target(path, overwrite)
    if target.is_file():
        raise StcmError(f"{path} is a file, and a study is a folder. Choose another name.")
    journal = Journal(target, grid, overwrite)
    _run(grid, journal, threads)
    with whole_output(path, overwrite) as draft:
        content = _write(Results(grid, journal.records), draft)
    journal.path.unlink(missing_ok=True)
    return content


def _run(grid: Grid, journal: Journal, threads: int | None) -> None:
    def nodes(cell: Cell) -> int:
        return cell.size * (1 if cell.case == POLYMOD else source(BLOGS).info["figures"]["nodes"])

    cells = grid.cells()
    check_size(max(map(nodes, cells)), _MOST_EDGES_PER_NODE, _BYTES_PER_EDGE)
    if journal.records:
        log.info("Going on from %s, with %d of %d ensembles done.", journal.path.name, len(journal.records), len(cells))
    total, done = sum(map(nodes, cells)), 0
    for cell in cells:
        if cell not in journal.records:
            with step(f"{CASES[cell.case]}, {size_text(cell.case, cell.size)}, {name_of(cell)}", done / total):
                journal.add(run_cell(cell, grid, threads))
        done += nodes(cell)


def _write(results: Results, folder: Path) -> dict[str, Any]:
    folder.mkdir()
    laws = fit_laws(results)
    claims, shown = check_claims(results, laws), []
    for exhibit in exhibits(results):
        with step("Drawing the figures", exhibit.number / TRENDS[BLOGS][-1][0]):
            picture = Picture.of(exhibit.plot)
            (folder / f"{exhibit.file_name}.svg").write_bytes(picture.svg)
            exhibit.data.write_csv(folder / f"{exhibit.file_name}.csv")
            shown.append((exhibit, picture))
    tables = {"laws": [law._asdict() for law in laws], "claims": [claim._asdict() for claim in claims]}
    pl.DataFrame([law._replace(at=str(law.at))._asdict() for law in laws]).write_csv(folder / "laws.csv")
    pl.DataFrame(tables["claims"]).write_csv(folder / "claims.csv")
    results.runs().write_csv(folder / "runs.csv")
    study_page(results, shown, laws, claims).save(folder / PAGE)
    content = {"grid": results.grid._asdict(), "summary": summary(results, claims), **tables}
    content["files"] = sorted(file.name for file in folder.iterdir())
    write_versioned(folder / STUDY_MANIFEST, "study", FORMAT_VERSION, content)
    return content
