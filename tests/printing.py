"""Prints tasks as the runtime, GE and HCCL do. It shares no code with the reader."""

import struct
from typing import NamedTuple


class Line(NamedTuple):
    text: str
    words: tuple = ()
    """The (context, word) pairs that it holds."""


def words_of(data):
    return struct.unpack(f"<{len(data) // 4}I", data)


def c_hex(word):
    return f"{word:#010x}" if word else "0" * 10


def indexed(lead, id, data):
    return [
        Line(f"{lead}context-buf[{j}]={c_hex(word)}.", ((id, j),))
        for j, word in enumerate(words_of(data))
    ]


def rows(lead, id, data, end=""):
    words = words_of(data)
    return [
        Line(
            f"{lead} buf[{j:02}-{j + 7:02}]={' '.join(f'{w:08x}' for w in words[j : j + 8])}{end}",
            tuple((id, j + k) for k in range(8)),
        )
        for j in range(0, 32, 8)
    ]


def everything(id):
    return tuple((id, j) for j in range(32))


def failed(stream, task, id, error="4[fftsplus sdma error]"):
    return (
        f"fftsplus task execute failed, dev_id=0, stream_id={stream}, task_id={task}, "
        f"context_id={id}, thread_id=0, err_type={error}"
    )


def r1(contexts, stream, task):
    for id, data in enumerate(contexts):
        yield from indexed(f"FftsPlusTask-sdma type The {id} ", id, data)
        yield Line(failed(stream, task, id))


def r2(contexts, stream, task):
    for id, data in enumerate(contexts):
        yield Line(failed(stream, task, id))
        yield Line(
            f"fftsplus context detail, dev_id=0, stream_id={stream}, task_id={task}, "
            f"context_id={id}, context_type={words_of(data)[0] & 0xFFFF}[UNKNOWN], successor_num=0."
        )
        yield from indexed(f"FftsPlusTask-UNKNOWN The {id} ", id, data)


def r3(contexts, stream, task):
    ids = f"stream_id={stream}, task_id={task}"
    yield Line(f"dump contexts begin, {ids}, total_ctx_num={len(contexts)}, print_num=10")
    for id, data in enumerate(contexts):
        yield Line(
            f"context[{id}] stream_id={stream} task_id={task} context_id={id} "
            f"contextType={words_of(data)[0] & 0xFFFF} successorNum=0 predCntInit=0."
        )
        yield from rows(f"context[{id}]", id, data)
    yield Line(f"dump contexts end, {ids}")


def r4(contexts, stream, task):
    yield from indexed("The DavinciTask Mix ", 0, contexts[0])
    yield Line(
        f"[DFX_INFO]AI Core kernel execution failed, device_id=0, stream_id={stream}, "
        f"report_stream_id={stream}, task_id={task}, flip_num=0, fault kernel_name=K_1_mix_aic, x"
    )


def r5(contexts, stream, task):
    yield Line(f"========FftsPlusTask-begin-context,descBufLen_={128 * len(contexts)}========")
    for id, data in enumerate(contexts):
        yield Line(f"stream_id={stream},task_id={task},FftsPlusTask-The {id} context:")
        yield from indexed(f"FftsPlusTask-The {id} ", id, data)
    yield Line("========FftsPlusTask-end-context=======")


def r6(contexts, stream, task):
    words = "".join(f"{c_hex(word)}, " for word in words_of(contexts[0]))
    yield Line(f"The DavinciTask Mix context-buf:{words}", everything(0))


def g1(contexts, stream, task):
    yield Line(
        f"========Dump FftsPlusTask-begin-context, descBufLen ={128 * len(contexts)}========"
        f".stream_id:{stream}, task_id:{task}"
    )
    for id, data in enumerate(contexts):
        items = "".join(f"idx:[{j}]=[{w:#010x}]" for j, w in enumerate(words_of(data)) if w)
        yield Line(f"Dump FftsPlusTask-The {id} context: [{items}]", everything(id))
    yield Line("========Dump FftsPlusTask-end-context========")


def h1(contexts, stream, task):
    yield Line(
        f"==========FftsPlusTask-begin-context, ctx_addr=0xfffe3800, "
        f"descBuflen={128 * len(contexts)}, ctx_num={len(contexts)}=========="
    )
    for id, data in enumerate(contexts):
        yield Line(f"stream_id={stream}, task_id={task}, FftsPlusTask context_id={id}:")
        yield from rows(f"context_id={id},", id, data, end=".")
    yield Line("==========FftsPlusTask-end-context==========")


def h2(contexts, stream, task):
    rule = Line("-" * 31)
    yield from (
        rule,
        Line(f"totalContextNum:0x{len(contexts):04x}"),
        Line("readyContextNum:0x0001"),
    )
    for id, data in enumerate(contexts):
        yield from (rule, Line(f"index:0x{id:02x}", everything(id)))
        for word in words_of(data):  # losing any of these loses them all
            yield Line(word.to_bytes(4, "big").hex(" "), everything(id))
    yield rule


FORMS = {form.__name__.upper(): form for form in (r1, r2, r3, r4, r5, r6, g1, h1, h2)}
SINGLE = ("R4", "R6")

PREFIXES = (
    "[ERROR] RUNTIME({pid},python3):{time} [ffts_task.cc:200]{tid} PrintErrorInfo:",
    "[INFO] RUNTIME({pid},):{time} [ffts_task.cc:200] {tid} Show: [LOAD][LOAD]",
    "[ERROR] HCCL({pid},python3):{time} [handler.cc:904] [{tid}]",
    "[ERROR]HCCL({pid},python3):{time}[handler.cc:1][{tid}]",
    "[INFO] HCCL({pid},python3):{time} [handler.cc:904] [{tid}] [PLF_TASK]: ",
    "[ERROR] RUNTIME({pid},python3) :{time} [ engine.CC:4057 ] {tid} Func:",
    "[DEBUG] GE({pid},python3):{time} [status:STOP] [task.cc:12]{tid} Dump:",
)


def prefixed(text, pid=4711, tid=4790, tick=0, style=0, hour=10):
    time = f"2026-03-02-{hour}:00:{tick // 10**6 % 60:02}.{tick // 1000 % 1000:03}.{tick % 1000:03}"
    return PREFIXES[style].format(pid=pid, tid=tid, time=time) + text


def log(lines, **options):
    texts = (line.text if isinstance(line, Line) else line for line in lines)
    return "".join(prefixed(text, tick=tick, **options) + "\n" for tick, text in enumerate(texts))


def split(data):
    return [data[at : at + 128] for at in range(0, len(data), 128)]
