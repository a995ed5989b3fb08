"""The lines that give a failed kernel's arguments, tensors and PC."""

from ffts_construct.sources.logs import events as e
from ffts_construct.sources.logs.lines.keys import (
    Key,
    flag,
    key,
    name,
    number_in,
    numbers,
    text_in,
    unless,
)
from ffts_construct.sources.logs.lines.row import Row

_DUMP = "[Dump][Exception] "
_WORD = r"(?:0x[0-9a-f]{1,16}|\d{1,20}|\(nil\))"

# A word counts only with its separator, since a cut number is not a smaller one. The range's end
# is inclusive in some versions and not in others, so it is not read.
_ARGUMENTS = {
    "first": number_in(r"\(# to \d+\)"),
    "words": Key(
        rf"execute(?: ?\(\d+ to \d+\))? ?: ?((?:{_WORD}(?: ?[,.] ?| )){{1,1024}})", numbers
    ),
    "before_run": flag("before execute"),
}
_LOADS = {"step": "begins", "role": text_in(r"to load ([a-z0-9 ]{1,30})")}
_DESCRIBED = {
    "step": "described",
    "role": text_in(r"(input|output|workspace)(?: ?: ?\d| ?;)"),
    "index": None,
}
_UNREADABLE = {
    "step": "unreadable",
    "address": key("addr_info"),
    "size": number_in(r"addr info ?: ?[\w()]+ ?; ?#"),
}
_PC = {
    "pc": key("fixed_current_pc"),
    "offset": key("fixed_pc_offset"),
    "symbol": name("symbol"),
    "source_line": name("source", lambda text: None if text.startswith(("?", "unknown")) else text),
}
_ASSERTION = {
    "file": text_in(r"([^\s\]]{1,300}):\d+ ?: ?assertion"),
    "line": number_in(r":# ?: ?assertion"),
    "condition": text_in(r"assertion ?[`'](.{1,600}?)'(?= |$)"),
    "text": text_in(
        r"(?:assertion ?[`'].{1,600}?'(?= |$)|\[assert\](?!.*assertion ?[`']))(.{0,600})"
    ),
}

# fmt: off
ROWS = [
    Row("[aic_info] args", e.Arguments, "[AIC_INFO] args(20 to 23) after execute:0x12c0c0013000, 0, 0x80.", _ARGUMENTS, needs="words"),
    Row("tilingkey", e.KernelFacts, "tilingKey = 1001, print 1 Times totalLen=(12*8), argsSize=96, schemMode=0, blockDim=24",
        {"tiling_key": key("tiling_key"), "argument_count": number_in(r"totallen ?= ?\(#\*8")}, needs="argument_count"),
    Row("[aic_info] tiling_key", e.KernelFacts, "[AIC_INFO] tiling_key:1001", {"tiling_key": key("tiling_key")}, needs="tiling_key"),
    Row("[aic_info] block_dim", e.KernelFacts, "[AIC_INFO] block_dim:24", needs="block_dim"),
    Row("[aic_info] tiling_data", e.TilingData, "[AIC_INFO] tiling_data:0x00 0x40 0xff",
        {"data": Key(r"tiling_data ?: ?((?:0x[0-9a-f]{2}(?!\w) ?){1,1024})", numbers)}, needs="data"),
    Row("[aic_info] node_name", e.GraphNode, "[AIC_INFO] node_name:layer1/add, node_type:Add, stream_id:4, task_id:5, context_id:4294967295, thread_id:0",
        {"context_id": key("context_id", convert=unless(0xFFFFFFFF))}, needs="node_name"),
    Row("[aic_info] input", e.TensorLine, "[AIC_INFO] input:0;shape:[8,2048];format:ND;dtype:DT_FLOAT16;addr:0x13000;size:32768 bytes", _DESCRIBED, needs="role"),
    Row("[aic_info] output", e.TensorLine, "[AIC_INFO] output:0;shape:[];format:ND;dtype:DT_FLOAT;addr:0x25000", _DESCRIBED, needs="role"),
    Row("[aic_info] workspace", e.TensorLine, "[AIC_INFO] workspace:0;addr:0x40000;size:512 bytes", _DESCRIBED, needs="address"),
    Row("begin to load", e.TensorLine, f"{_DUMP}begin to load normal tensor, index:1, tensor type:2(INPUT_TENSOR), pointer type:1(LEVEL_1_POINTER)", _LOADS, when=r"\[exception\]"),
    Row("[exception] tensor type", e.TensorLine, f"{_DUMP}tensor type:3, pointer type:1", needs="type_code"),
    Row("exception info dump tensor data", e.TensorLine, f"{_DUMP}exception info dump tensor data, type=input; index=0; shape=[4,8]; format=ND; dtype=float16; address=0x13000; size=64 bytes", _DESCRIBED, needs="address"),
    Row("exception info dump", e.TensorLine, f"{_DUMP}exception info dump args data, addr:0x13000; size:32768 bytes", needs="address", closing="size"),
    Row("args dump dfx info", e.TensorLine, f"{_DUMP}args dump dfx info, addr:0xe7ffc0009000, tensor type:11, pointer type:1, index: 0", {"step": "begins"}, needs="index"),
    Row("address maybe invalid", e.TensorLine, f"{_DUMP}the address maybe invalid, D2H failed, addr info: 0x13000;32768.", _UNREADABLE, needs="address"),
    Row("error pc information", e.CorrectedPc, f"{_DUMP}Error PC information. coreId=3, coreType=1, originalStartPC=0x1200, fixedStartPC=0x1000, originalCurrentPC=0x1234, fixedCurrentPC=0x1220, fixedPCOffset=0x220.", _PC),
    Row("error symbol information", e.CorrectedPc, f"{_DUMP}Error symbol information. coreId=3, coreType=1, symbol=Add_12+0x20.", _PC),
    Row("[symbolize] group", e.CorrectedPc, "[Dump][Exception][Symbolize] Group[0] oFile=add.o fixedPCOffset=0x220 symbol=Add_12+0x20 source=add.cpp:42 cores=[3]", _PC),
    Row("[assert]", e.AssertionFailed, "[ASSERT] [CANN_VERSION : 8.2][TimeStamp : 0] lookup.h:42: Assertion `(i < rows)' Index 70 out of range!", _ASSERTION),
]
# fmt: on
