"""Explain failed Huawei Ascend jobs, and decode, check, build and fuzz their FFTS+ descriptors.

The names here, and those in `ffts_construct.layout` and `ffts_construct.strategies`, are the
public API. Each is imported on first use, so that a short run starts fast.

`fuzz`, `rerun` and `write_corpus` need the extra `fuzz`. `decode_columns` and `encode_columns`
need the extra `numpy`. A star import leaves these five out.
"""

from importlib.util import find_spec

import lazy_loader

__version__ = "0.1.0"

__getattr__, _, _NAMES = lazy_loader.attach_stub(__name__, __file__)

_NEEDS = {
    "fuzz": "hypothesis",
    "rerun": "hypothesis",
    "write_corpus": "hypothesis",
    "decode_columns": "numpy",
    "encode_columns": "numpy",
}

__all__ = [name for name in _NAMES if name not in _NEEDS]


def __dir__() -> list[str]:
    """Only what can be loaded, since `help` and editors load every name that is listed."""
    return sorted([*__all__, *(name for name, module in _NEEDS.items() if find_spec(module))])
