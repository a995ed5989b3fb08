"""Decode, check, build and fuzz Huawei Ascend FFTS+ task descriptors.

The names here, and those in `ffts_construct.layout` and `ffts_construct.strategies`, are the
public API. `__init__.pyi` lists them; each is imported on first use, so that a short run starts
fast and no optional package is loaded unasked.
"""

import importlib
import os
import re

with open(os.path.join(os.path.dirname(__file__), "__init__.pyi"), encoding="utf-8") as _stub:
    _HOMES = {name: home for home, name in re.findall(r"from (\S+) import (\w+) as", _stub.read())}

# A star import must work without the extras.
__all__ = sorted(name for name, home in _HOMES.items() if not re.search("fuzzing|columns", home))


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_HOMES)
