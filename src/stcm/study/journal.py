"""The finished cells of a study that is still running, so that a stopped one can go on."""

import contextlib
import json
from pathlib import Path

from stcm.errors import StcmError
from stcm.study.cells import Record
from stcm.study.grid import Cell, Grid
from stcm.version import __version__

_MARK = b'{"format": "stcm-study-journal"'


class Journal:
    """A file beside the output: a line for the grid, and then one for each cell."""

    def __init__(self, output: Path, grid: Grid, overwrite: bool) -> None:
        self.path = output.with_name(f"{output.name}.partial.jsonl")
        self.records: dict[Cell, Record] = {}
        self._header = json.dumps({"format": "stcm-study-journal", "stcm_version": __version__, **grid._asdict()})
        self._good_bytes = 0
        try:
            lines = self.path.read_bytes().splitlines(keepends=True) if self.path.exists() else []
        except OSError as error:
            raise StcmError(f"Cannot read {self.path}: {error.strerror}.") from None
        if lines and not lines[0].startswith(_MARK):
            raise StcmError(f"{self.path} is in the way: the study keeps its progress there. Choose another name.")
        if lines and lines[0] == f"{self._header}\n".encode():
            self._resume(lines)
        elif lines and not overwrite:
            raise StcmError(
                f"{self.path} holds a stopped study with other options or from another version. "
                "Give the same options to go on with it, or start again with --force (overwrite=True)."
            )

    def _resume(self, lines: list[bytes]) -> None:
        self._good_bytes = len(lines[0])
        with contextlib.suppress(ValueError, KeyError, TypeError):  # a stop can cut the last line short
            for line in lines[1:]:
                record = json.loads(line[: line.index(b"\n")])
                self.records[Cell(*record["cell"])] = record
                self._good_bytes += len(line)

    def add(self, record: Record) -> None:
        lines = [self._header] * (self._good_bytes == 0) + [json.dumps(record)]
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                file.truncate(self._good_bytes)
                self._good_bytes += file.write("".join(f"{line}\n" for line in lines).encode())
        except OSError as error:
            raise StcmError(f"Cannot write {self.path}: {error.strerror}.") from None
        self.records[Cell(*record["cell"])] = record
