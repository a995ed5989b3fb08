from snippets import COPY, dumped
from support import buffer, task_of

from ffts_construct import (
    ContextType,
    Difference,
    Task,
    diff,
)


def test_diff_has_addresses_whole_and_reads_a_label_as_its_twin():
    a, b = Task(buffer("hccl-two-streams")), Task(buffer("hccl-two-streams") + bytes(128))
    b.contexts[1].source_address_base += 1 << 32
    b.contexts[4].context_type = ContextType.LABEL
    found = [(d.context, d.field, d.a, d.b) for d in diff(a, b.to_bytes()).differences]
    assert found == [
        (None, "total", 6, 7),
        (1, "source_address_base", 0x12C080000000, 0x12C180000000),
        (4, "context_type", 8, 0x500),
        (6, "context", None, "AICORE"),
    ]


def test_what_cannot_be_compared_is_a_note():
    whole = task_of(f"{COPY}; LABEL; LABEL")
    partial = dumped(f"{COPY}; LABEL; LABEL; LABEL", absent=[1], lost={0: [29], 3: [0]})
    result = diff(whole, partial)
    assert result.differences == [
        Difference(None, "total", 3, 4),
        Difference(3, "context", None, "?"),
    ]
    assert (
        diff(partial, whole).notes
        == result.notes
        == [
            "not compared, as only one dump has them: context 1",
            "compared only in the words that both dumps have: context 0",
        ]
    )
    assert diff(partial, whole).differences[1] == Difference(3, "context", "?", None)
