"""datasketch, without the import that it does not need here.

It loads scipy.integrate, which takes half of this worker's start, only to choose LSH bands. Ours are given.
"""

import importlib
import sys
from types import ModuleType
from typing import Any

_DEFERRED = "scipy.integrate"


def _quad(*arguments: Any, **options: Any) -> Any:
    return importlib.import_module(_DEFERRED).quad(*arguments, **options)


def _import_datasketch() -> Any:
    stand_in = ModuleType(_DEFERRED)
    vars(stand_in)["quad"] = _quad
    sys.modules.setdefault(_DEFERRED, stand_in)
    try:
        return importlib.import_module("datasketch")
    finally:
        if sys.modules[_DEFERRED] is stand_in:
            del sys.modules[_DEFERRED]


datasketch = _import_datasketch()
