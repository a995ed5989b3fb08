"""The `construct` declarations of every context and of the SQE, and their field table."""

from ffts_construct.layout.contexts import (
    AicAivCtx,
    AiCpuCtx,
    AtEndCtx,
    AtStartCtx,
    CaseDefCtx,
    CaseSwitchCtx,
    ComCtx,
    CondSwitchCtx,
    Context,
    DataCtx,
    DsaCtx,
    LabelCtx,
    MixAicAivCtx,
    NotifyCtx,
    PersistentCacheCtx,
    SdmaCtx,
    WriteValueCtx,
)
from ffts_construct.layout.sqe import FftsPlusSqe
from ffts_construct.layout.table import LAYOUTS, Field, Layout, find_layout

__all__ = [
    "LAYOUTS",
    "AiCpuCtx",
    "AicAivCtx",
    "AtEndCtx",
    "AtStartCtx",
    "CaseDefCtx",
    "CaseSwitchCtx",
    "ComCtx",
    "CondSwitchCtx",
    "Context",
    "DataCtx",
    "DsaCtx",
    "FftsPlusSqe",
    "Field",
    "LabelCtx",
    "Layout",
    "MixAicAivCtx",
    "NotifyCtx",
    "PersistentCacheCtx",
    "SdmaCtx",
    "WriteValueCtx",
    "find_layout",
]
