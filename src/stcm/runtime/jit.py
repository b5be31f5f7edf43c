"""The one way that kernels are compiled and cached."""

import contextlib
import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core import event
from numba.extending import register_jitable

from stcm.runtime.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Widens a number read from an array, so that each subroutine is compiled for one type.
wide = cast(Callable[[Any], int], np.int64)


def _cache_folder() -> Path:
    """Numba misses a change to a callee in another file, so each state of the kernels' source has its own folder."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"runtime.jit" in source))
    digest.update(str(numba.config.BOUNDSCHECK).encode())
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("stcm")) / digest.hexdigest()[:16]


_CACHE_FOLDER = _cache_folder()
_config_lock = threading.Lock()

# Kernels allocate nothing, so they can do without Numba's reference counts, which cost an atomic step for each array.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, without the GIL, and cached on disk."""
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with _config_lock:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE_FOLDER)
        with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
            compiled.enable_caching()
        numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    return cast(Function, numba.njit(function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS))


def formula(function: Function) -> Function:
    """Leave a function as it is for NumPy arrays, and let kernels call it on numbers."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains, once, why the first run is slow."""

    said = False

    def on_start(self, compilation: Any) -> None:
        if not self.said and compilation.data["dispatcher"].py_func.__module__.startswith("stcm."):
            self.said = True
            log.info("Compiling for this machine. It takes some seconds, and later runs reuse the result.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
