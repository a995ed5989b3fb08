from snippets import two_slots
from support import BUFFERS, buffer, task_of

from ffts_construct import accesses, edges


def test_edges_and_accesses():
    kinds = {name: {edge.kind for edge in edges(buffer(name))} for name in BUFFERS}
    assert kinds["cache-ops"] == {"successor", "prefetch"}
    assert kinds["auto-window"] == {"successor", "restart", "out"}
    assert kinds["if-else"] == {"successor", "case"}
    written = [a for a in accesses(task_of(two_slots(16)))[5] if a.kind == "write"]
    assert [start for access in written for start in access.runs()] == [0x2010, 0x2030]
