"""Every line that the scanner knows. A new form is a new row; `pattern` explains the notation.

Rows with one marker are tried in order. `docs/logs.md` says which version prints which form.
"""

from collections.abc import Callable

from ffts_construct.codec.buffers import MAX_CONTEXTS
from ffts_construct.codec.partial import WORDS
from ffts_construct.sources.logs import reports, words
from ffts_construct.sources.logs.incident import Facts
from ffts_construct.sources.logs.pattern import Form, Handler
from ffts_construct.sources.logs.session import Thread

# %#010x prints zero without its 0x. A word is whole only at its full width.
WORD = r"(?:0x[0-9a-fA-F]{8}|0{10})(?!\w)"
_BARE_WORD = r"[0-9a-fA-F]{8}(?!\w)"
_INDEXED = rf"\[<index>\]=<words:{WORD}>"
_ROW = rf"buf\[<index>-\d\d\]=<words:{_BARE_WORD}(?: {_BARE_WORD}){{0,7}}>"
_IDS = "stream_id=<stream_id>, ?task_id=<task_id>"
_FAILED = (
    r",¦ dev_id=<device>,¦ stream_id=<stream_id>, task_id=<task_id>¦, context_id=<context_id>"
    r"¦(?:, maxctx_num:\d+)?, thread_[iI]d=<thread_id>"
    r"¦, err_type=<error_type>¦\[<error:[^\]\n]{0,80}>\](?:, error_code=\d+)?"
    r"¦, pc ?[sS]tart=<start_pc:hex>"
    r"¦[.,] (?:fault kernel_name=|kernelName:)<kernel_name:[^\s,\[]{1,500}(?=[,\[])|[^\s,\[]{1,500}(?=\s)>"
    r"¦, blockDim=<block_dim.>"
)
_KERNEL_FAILED = (
    r",¦ device_id=<device>,¦ stream_id=<stream_id>,(?: report_stream_id=\d+,)? task_id=<task_id>"
    r"¦,(?: flip_num=\d+,)? fault kernel_name=<kernel_name:[^,\n]{1,500}>,"
)
_CORE_ERROR = (
    r"(?: exception of)? <error:(?:fftsplus )?(?:aicore|aivec(?:tor)?) error>(?: exception)?"
    r"¦, core id is <core>¦, error code = \w+¦, dump info: pc start: <start_pc:hex>"
    r"¦, current: <fault_pc:hex>¦(?:, [a-z ]{1,24}(?:info|mask): \w+)*, para base: <arguments_address:hex>"
)
_CHIP = r"device\(chipId:<chip>, dieId:<die>\), serial number is \d+[,.] $"
_HCCL_TASK = r"base information is streamID:\[\d+\], taskID\[<task_id>\]¦.{0,80}?tag\[<collective:[^\]\n]{1,200}>\]"
_HCCL_WAIT = r"(?:context )?para information is notify id:\[<notify_id:hex>\]¦.{0,40}?remote rank:\[<remote_rank:\w{1,12}>\]"
_HCCL_COPY = (
    r"(?:context )?para information is src:\[<copy_source:hex>\], dst:\[<copy_destination:hex>\], "
    r"size:\[<copy_length:hex>\]¦.{0,120}?remote rank:\[<remote_rank:\w{1,12}>\]"
)
_ARGUMENT = r"(?:0x[0-9a-f]{1,16}|0)"


def _indexed(store: Callable[..., None]) -> Handler:
    """A handler for lines that hold words from a given index on."""

    def handle(thread: Thread, form: str, facts: Facts) -> None:
        id, first, data = facts.get("id", 0), facts["index"], words.little_endian(facts["words"])
        if id < MAX_CONTEXTS and first + len(data) // 4 <= WORDS:
            wording = [facts["wording"]] if "wording" in facts else []
            store(thread, form, id, first, data, *wording)

    return handle


_HOST, _DEVICE = _indexed(words.host_words), _indexed(words.device_words)

# fmt: off
WORD_FORMS = [
    Form("R5", "FftsPlusTask-", f"The <id> context-buf{_INDEXED}", _HOST),
    Form("R5", "FftsPlusTask-", "The <id> context:(?! \\[(?:idx|\\]))", words.host_heading, before=f"{_IDS}, ?$"),
    Form("R1", "FftsPlusTask-", f"<wording:aicaiv context|sdma type> The <id> context-buf{_INDEXED}", _DEVICE),
    Form("R2", "FftsPlusTask-", f"<wording:[A-Z_]{{1,20}}> The <id> context-buf{_INDEXED}", _DEVICE),
    Form("R2", "fftsplus context detail", rf", dev_id=\d+, {_IDS}, context_id=<id>¦, context_type=<code>", words.device_heading),
    Form("R3", "dump contexts begin", f", {_IDS}¦, total_ctx_num=<total>", words.device_heading),
    Form("R3", "context[", rf"<id>\] {_ROW}", _DEVICE),
    Form("R3", "context[", r"<id>\] stream_id=<stream_id> task_id=<task_id>¦ context_id=\d+ contextType=<code>", words.device_heading),
    Form("R3", "dump contexts end", ", stream_id=<stream_id>, task_id=<task_id.>", words.device_end),
    Form("R4", "The DavinciTask Mix context-buf", _INDEXED, _DEVICE),
    Form("R5", "totalContextNum=", "<total>¦, readyContextNum=<ready>", words.announce),
    Form("R5", "FftsPlusTask-", "begin-context,descBufLen_=¦<length.>", words.begin),
    Form("G1", "FftsPlusTask-", rf"The <id> context: \[<words:(?:idx:\[\d\d?\]=\[{WORD}\]){{0,32}}>¦<closed:\]>", words.sparse_context),
    Form("R5", "FftsPlusTask-", "end-context", words.end),
    Form("R5", "FftsPlusTask stream_id=", "<stream_id>, task_id=<task_id>, dsa_sq_id", words.submitted),
    Form("R6", "The DavinciTask Mix context-buf", f": ?<words:(?:{WORD},? ?){{1,32}}>", words.whole_mix_context),
    Form("R6", "old context debug info", "", words.old_context),
    Form("R7", "FftsPlus: ", f"<words:{_BARE_WORD}(?: {_BARE_WORD}){{7}}>", words.host_sqe_half),
    Form("R7", "MixTask: ", f"<words:{_BARE_WORD}(?: {_BARE_WORD}){{7}}>", words.host_sqe_half),
    Form("T1", "stars_dump_sqe", f"(?:_tohost)?: {_IDS}", words.device_sqe_heading),
    Form("T1", "stars_dump_sqe", rf"(?:_tohost)?:<words:(?: word\[\d\d?\]={WORD}){{1,16}}>", words.device_sqe_word),
    Form("G1", "FftsPlusTask-", "begin-context, descBufLen =¦<length>¦=+.stream_id:<stream_id>, task_id:<task_id.>", words.begin),
    Form("H1", "FftsPlusTask-", r"begin-context, ctx_addr=¦\S+, descBuflen=<length>", words.begin),
    Form("H1", "FftsPlusTask context_id=", "<id>:", words.host_heading, before=f"{_IDS}, $"),
    Form("H1", "context_id=", f"<id>, {_ROW}", _HOST),
    Form("H2", "totalContextNum:", "<total.:hex>", words.announce),
    Form("H2", "readyContextNum:", "<ready.:hex>", words.announce),
    Form("H2", "preloadContextNum:", "<preload.:hex>", words.announce),
    Form("H2", "index:0x", r"(?=\w{2,4}\W)<id.:hex>", words.row_heading),
]

ERROR_FORMS = [
    Form("fftsplus failed", "fftsplus task execute failed", _FAILED, reports.task_failed),
    Form("fftsplus failed", "FftsPlus task execution failed", _FAILED, reports.task_failed),
    Form("fftsplus copy failed", "FftsPlus context copy failed", _FAILED, reports.task_failed),
    Form("fftsplus report failed", "fftsplus task report failed", _FAILED, reports.task_failed),
    Form("fftsplus report failed", "FftsPlusTask report failed", _FAILED, reports.task_failed),
    Form("fftsplus callback", "fftsplus streamId=", (
        r"<stream_id>, taskId=<task_id>¦, context_id=<context_id>¦, expand[tT]ype=\d+, rtCode=\w+, ?"
        r"\[<error:[^\]\n]{0,80}>\]¦, psStart=<start_pc:hex>¦, kernel_name=<kernel_name:[^,\n]{1,500}>,"
    ), reports.task_failed),
    Form("fftsplus hang", "hccl fftsplus", (
        r" task timeout occurred during task execution,¦ stream_id:<stream_id>, sq_id:\d+, task_id:<task_id>"
        r"¦, stuck notify num:\d+, timeout[:=]<timeout:\d{1,10}(?:s|min(?:\(default\))?)?>\."
    ), reports.hang, before=_CHIP),
    Form("fftsplus stuck wait", "stuck notify wait context info:", r"\(context_id=<context_id>¦, notify_id=<notify_id>", reports.stuck_wait),
    Form("fftsplus engine", "there is a", (
        r" <error:fftsplus sdma error>¦, sdma channel is <sdma_channel>¦.{0,80}?sdmaCxtid=<context_id:hex>"
        r"¦, sdmaThreadid=<thread_id:hex>¦.{0,40}?cqeStatus=<sdma_status:hex>"
    ), reports.engine_error, before=_CHIP),
    Form("fftsplus engine", "there is a", r" <error:fftsplus dsa error>¦.{0,100}?dsaCtxid=<context_id:hex>¦, dsaThreadid=<thread_id:hex>", reports.engine_error, before=_CHIP),
    Form("fftsplus engine", "an exception occurred during ", "<error:fftsplus AICPU execution>¦.{0,100}?aicpuCxtid:<context_id>¦, aicpuThreadid:<thread_id>", reports.engine_error, before=_CHIP),
    Form("core error", "there is a", f"n?{_CORE_ERROR}", reports.core_error, before=_CHIP),
    Form("core details", "The extend info: ", (
        r"errcode:\([^)\n]{0,80}\)¦ errorStr: <reason:.{0,400}?>(?= fixp_error0| fsmId|\r?\n)"
        r"¦.{0,120}?thread:<thread_id>, ctxid:<context_id>"
    ), reports.core_details),
    Form("fftsplus slot", "fftsplus aicore task timeout dfx", (
        r", show slot info, slot_id=\d+, stream_id=<stream_id>, task_id=<task_id>"
        r"¦, kernel_name=<kernel_name:[^,\n]{1,500}>,¦ pc_start=<start_pc:hex>"
    ), reports.kernel_timeout),
    Form("kernel failed", "AI Core kernel execution failed", _KERNEL_FAILED, reports.kernel_failed),
    Form("kernel failed", "Aicore kernel execute failed", _KERNEL_FAILED, reports.kernel_failed),
    Form("FFTS+ collective", "FFTS+ run failed, ", _HCCL_TASK, reports.collective),
    Form("collective", "Task run failed, ", _HCCL_TASK, reports.collective, before=r"\[<stage:Timeout>\]"),
    *(
        Form("collective step", marker, pattern, reports.collective_step)
        for marker in ("FFTS+ run failed, ", "Task run failed, ")
        for pattern in (_HCCL_WAIT, _HCCL_COPY)
    ),
    Form("arguments", "[AIC_INFO] ", rf"args\(<first> to \d+\) after execute: ?<words:(?:{_ARGUMENT}[,.] ?){{1,64}}>", reports.arguments),
    Form("arguments", "[AIC_INFO] ", rf"args after execute\(<first> to \d+\): ?<words:(?:{_ARGUMENT}\s){{1,64}}>", reports.arguments),
    Form("tiling key", "[AIC_INFO] ", "tiling_key:<tiling_key.:long>", reports.kernel_facts),
    Form("tiling data", "[AIC_INFO] ", "tiling_data:<words:(?:0x[0-9a-f]{2} ?){1,1024}>", reports.kernel_facts),
    Form("tiling key", "tilingKey = ", (
        r"<tiling_key:long>, print¦ \d+ Times totalLen=\(<argument_count>\*8\)¦.{0,80}?blockDim=<block_dim.>"
    ), reports.kernel_facts),
    Form("tensor", "[Dump][Exception] ", "begin to load <role:normal tensor|workspace|tiling data>, index:<index.>", reports.tensor_begins),
    Form("tensor", "[Dump][Exception] ", "tensor type:<code>", reports.tensor_facts),
    Form("tensor", "[Dump][Exception] ", "exception info dump args data, addr:<address:hex>; size:<size:long> bytes", reports.tensor_facts),
]
# fmt: on

BY_MARKER: dict[bytes, list[Form]] = {}
for _form in WORD_FORMS + ERROR_FORMS:
    BY_MARKER.setdefault(_form.marker.encode(), []).append(_form)
