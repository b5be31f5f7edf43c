"""Call igraph's generators in a process of their own.

igraph has one random generator for the whole process, and no way to read it back, so seeding it here would disturb
the user's own use of igraph.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np

from stcm.arrays import Ints
from stcm.errors import StcmError


class IgraphGenerator:
    """`igraph.Graph.<name>(**options)`, as a function from a NumPy generator to edges. The process ends with it."""

    def __init__(self, name: str, **options: object) -> None:
        self._name = name
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("igraph_worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._stop = weakref.finalize(self, _stop, self._process)
        self._ask((name, options))

    def __call__(self, rng: np.random.Generator) -> Ints:
        return np.frombuffer(self._ask(int(rng.integers(2**63))), np.int32).reshape(-1, 2).copy()

    def _ask(self, question: object) -> bytes:
        process = self._process
        assert process.stdin and process.stdout and process.stderr  # noqa: PT018
        try:
            pickle.dump(question, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            cause = process.stderr.read().decode(errors="replace").splitlines() or ["it may have run out of memory"]
            raise StcmError(f"igraph's {self._name} failed: {cause[-1]}") from None
        except KeyboardInterrupt:
            self._stop()
            raise


def _stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()
