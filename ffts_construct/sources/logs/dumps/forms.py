"""Every line that holds or frames context handlers. A new form is a new row; `pattern` explains the notation.

Rows with one marker are tried in order. `docs/logs.md` says which version prints which form.
"""

from collections.abc import Callable

from ffts_construct.codec.buffers import MAX_CONTEXTS
from ffts_construct.codec.partial import WORDS
from ffts_construct.sources.logs.dumps import handlers
from ffts_construct.sources.logs.dumps.pattern import Facts, Form, Handler
from ffts_construct.sources.logs.session import Thread

# %#010x prints zero without its 0x. A word is whole only at its full width.
WORD = r"(?:0x[0-9a-fA-F]{8}|0{10})(?!\w)"
_BARE_WORD = r"[0-9a-fA-F]{8}(?!\w)"
_INDEXED = rf"\[<index>\]=<words:{WORD}>"
_ROW = rf"buf\[<index>-\d\d\]=<words:{_BARE_WORD}(?: {_BARE_WORD}){{0,7}}>"
_IDS = "stream_id=<stream_id>, ?task_id=<task_id>"


def _indexed(store: Callable[..., None]) -> Handler:
    """A handler for lines that hold words from a given index on."""

    def handle(thread: Thread, form: str, facts: Facts) -> None:
        id, first, data = facts.get("id", 0), facts["index"], handlers.little_endian(facts["words"])
        if id < MAX_CONTEXTS and first + len(data) // 4 <= WORDS:
            wording = [facts["wording"]] if "wording" in facts else []
            store(thread, form, id, first, data, *wording)

    return handle


_HOST, _DEVICE = _indexed(handlers.host_words), _indexed(handlers.device_words)

# fmt: off
FORMS = [
    Form("R5", "FftsPlusTask-", f"The <id> context-buf{_INDEXED}", _HOST),
    Form("R5", "FftsPlusTask-", "The <id> context:(?! \\[(?:idx|\\]))", handlers.host_heading, before=f"{_IDS}, ?$"),
    Form("R1", "FftsPlusTask-", f"<wording:aicaiv context|sdma type> The <id> context-buf{_INDEXED}", _DEVICE),
    Form("R2", "FftsPlusTask-", f"<wording:[A-Z_]{{1,20}}> The <id> context-buf{_INDEXED}", _DEVICE),
    Form("R2", "fftsplus context detail", rf", dev_id=\d+, {_IDS}, context_id=<id>¦, context_type=<code>", handlers.device_heading),
    Form("R3", "dump contexts begin", f", {_IDS}¦, total_ctx_num=<total>", handlers.device_heading),
    Form("R3", "context[", rf"<id>\] {_ROW}", _DEVICE),
    Form("R3", "context[", r"<id>\] stream_id=<stream_id> task_id=<task_id>¦ context_id=\d+ contextType=<code>", handlers.device_heading),
    Form("R3", "dump contexts end", ", stream_id=<stream_id>, task_id=<task_id.>", handlers.device_end),
    Form("R4", "The DavinciTask Mix context-buf", _INDEXED, _DEVICE),
    Form("R5", "totalContextNum=", "<total>¦, readyContextNum=<ready>", handlers.announce),
    Form("R5", "FftsPlusTask-", "begin-context,descBufLen_=¦<length.>", handlers.begin),
    Form("G1", "FftsPlusTask-", rf"The <id> context: \[<words:(?:idx:\[\d\d?\]=\[{WORD}\]){{0,32}}>¦<closed:\]>", handlers.sparse_context),
    Form("R5", "FftsPlusTask-", "end-context", handlers.end),
    Form("R5", "FftsPlusTask stream_id=", "<stream_id>, task_id=<task_id>, dsa_sq_id", handlers.submitted),
    Form("R6", "The DavinciTask Mix context-buf", f": ?<words:(?:{WORD},? ?){{1,32}}>", handlers.whole_mix_context),
    Form("R6", "old context debug info", "", handlers.old_context),
    Form("R7", "FftsPlus: ", f"<words:{_BARE_WORD}(?: {_BARE_WORD}){{7}}>", handlers.host_sqe_half),
    Form("R7", "MixTask: ", f"<words:{_BARE_WORD}(?: {_BARE_WORD}){{7}}>", handlers.host_sqe_half),
    Form("T1", "stars_dump_sqe", f"(?:_tohost)?: {_IDS}", handlers.device_sqe_heading),
    Form("T1", "stars_dump_sqe", rf"(?:_tohost)?:<words:(?: word\[\d\d?\]={WORD}){{1,16}}>", handlers.device_sqe_word),
    Form("G1", "FftsPlusTask-", "begin-context, descBufLen =¦<length>¦=+.stream_id:<stream_id>, task_id:<task_id.>", handlers.begin),
    Form("H1", "FftsPlusTask-", r"begin-context, ctx_addr=¦\S+, descBuflen=<length>", handlers.begin),
    Form("H1", "FftsPlusTask context_id=", "<id>:", handlers.host_heading, before=f"{_IDS}, $"),
    Form("H1", "context_id=", f"<id>, {_ROW}", _HOST),
    Form("H2", "totalContextNum:", "<total.:hex>", handlers.announce),
    Form("H2", "readyContextNum:", "<ready.:hex>", handlers.announce),
    Form("H2", "preloadContextNum:", "<preload.:hex>", handlers.announce),
    Form("H2", "index:0x", r"(?=\w{2,4}\W)<id.:hex>", handlers.row_heading),
]
# fmt: on

BY_MARKER: dict[bytes, list[Form]] = {}
for _form in FORMS:
    BY_MARKER.setdefault(_form.marker.encode(), []).append(_form)
