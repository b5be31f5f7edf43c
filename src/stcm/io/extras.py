"""Libraries that are installed only on request."""

import importlib
from types import ModuleType

from stcm.errors import StcmError


def optional(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise StcmError(
            f'This needs the {extra} extra ({error}). In the folder of stcm\'s source, run: pip install ".[{extra}]"'
        ) from None
