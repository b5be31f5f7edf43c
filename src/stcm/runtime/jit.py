"""The one way that kernels are compiled and cached."""

import contextlib
import hashlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])


def _cache_folder() -> Path:
    """Numba misses a change to a callee in another file, so each state of the kernels' source has its own folder."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"runtime.jit" in source))
    digest.update(str(numba.config.BOUNDSCHECK).encode())
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("stcm")) / digest.hexdigest()[:16]


_CACHE_FOLDER = _cache_folder()
_config_lock = threading.Lock()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls: on first use, without the GIL, and cached on disk."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with _config_lock:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE_FOLDER)
        with contextlib.suppress(RuntimeError):  # no writable folder: compile in each process
            compiled.enable_caching()
        numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It is cached as part of them."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(function, error_model="numpy", **options))
