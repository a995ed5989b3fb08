"""Explain failed Huawei Ascend jobs, and decode, check, build and fuzz their FFTS+ descriptors.

The names here, and those in `ffts_construct.layout` and `ffts_construct.strategies`, are the
public API. Each is imported on first use, so that a short run starts fast.

`fuzz`, `rerun` and `write_corpus` need the extra `fuzz`. `decode_columns` and `encode_columns`
need the extra `numpy`. A star import leaves these five out.
"""

from contextlib import suppress

import lazy_loader

__version__ = "0.1.0"

__getattr__, _, _NAMES = lazy_loader.attach_stub(__name__, __file__)

_NEED_AN_EXTRA = {"fuzz", "rerun", "write_corpus", "decode_columns", "encode_columns"}

__all__ = [name for name in _NAMES if name not in _NEED_AN_EXTRA]


def __dir__() -> list[str]:
    """Only what can be loaded, since `help` loads every name that is listed."""
    names = list(__all__)
    for name in _NEED_AN_EXTRA:
        with suppress(ImportError):
            __getattr__(name)
            names.append(name)
    return sorted(names)
