import pytest
from support import buffer

from ffts_construct import Task, check
from ffts_construct.graph import accesses
from ffts_construct.graph import check as checking
from ffts_construct.graph.rules.usual import unusual_ids
from ffts_construct.graph.structure import Graph

SOUND = buffer("hccl-two-streams")


def test_what_hccl_builds_is_usual():
    assert unusual_ids(Graph(Task(SOUND))) == set()


@pytest.mark.parametrize("id", range(6))
def test_the_quick_tests_hide_no_finding(id, monkeypatch):
    """With each bit of a context flipped, and each of its words cleared."""
    whole, start = int.from_bytes(SOUND, "little"), 1024 * id
    changed = [whole ^ 1 << start + bit for bit in range(1024)]
    changed += [
        whole & ~((1 << width) - 1 << start + 32 * word) for word in range(32) for width in (32, 64)
    ]
    buffers = [each.to_bytes(len(SOUND), "little") for each in changed]
    quickly = [check(each).findings for each in buffers]
    monkeypatch.setattr(checking, "unusual_ids", lambda graph: set(graph.contexts))
    monkeypatch.setattr(accesses, "_may_conflict", lambda graph: True)
    assert quickly == [check(each).findings for each in buffers]
