from support import buffer

from ffts_construct import (
    ContextType,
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
