import pytest
from snippets import COPY, dumped
from stories.rules import window
from support import BUFFERS, buffer, ffts, task_of

from ffts_construct import (
    ContextType,
    FieldError,
    InputError,
    Probe,
    replay,
)


def test_probes():
    seen = []
    probes = [
        Probe(
            ["AICORE", ContextType.AIV],
            lambda *a: seen.append(a),
            ["id", "thread", "blocks"],
            cores="cube",
        )
    ]
    replay(buffer("auto-window"), probes=probes)
    assert seen == [(3, 0, 8), (4, 1, 8), (3, 2, 8), (4, 3, 8), (3, 4, 8)]
    with pytest.raises(FieldError, match="did you mean"):
        replay(buffer("diamond"), probes=[Probe(["SDMA"], print, ["tail_length"])])


def test_traffic():
    def traffic(name):
        [result] = ffts("replay", BUFFERS[name], "--traffic", "--format", "jsonl").objects
        return {key: value for key, value in result["traffic"].items() if value}

    assert traffic("hccl-two-streams") == {"bytes_copied": 32768, "bytes_reduced": 32768}
    assert traffic("mix-crash") == {"cube_blocks": 24, "vector_blocks": 48}
    assert traffic("cache-ops") == {
        **dict.fromkeys(["bytes_prefetched", "bytes_invalidated", "bytes_written_back"], 4096),
        "cube_blocks": 8,
        "vector_blocks": 16,
    }


def seen(task, types, fields, cores=None):
    calls = []
    replay(task, probes=[Probe(types, lambda *values: calls.append(values), fields, cores)])
    return calls


def test_the_last_thread_has_the_tails_blocks():
    kernel = "MIX_AIV atm=1 thread_dim=3 non_tail_blockdim=4 tail_blockdim=3 non_tail_block_ratio_n=2 tail_block_ratio_n=0"
    task = task_of(window().replace("-> e;", f"-> k; k: {kernel} -> e;"))
    fields = ["id", "thread", "blocks"]
    assert seen(task, "MIX_AIV", fields) == [(2, 0, 12), (2, 1, 12), (2, 2, 3)]
    assert seen(task, ContextType.MIX_AIV, fields, "cube") == [(2, 0, 8), (2, 1, 8)]
    assert seen(task_of(kernel), ["MIX_AIV"], ["blocks"]) == [(3,)]


def test_a_field_in_its_c_spelling_and_one_that_is_lost():
    task = dumped(f"{COPY}; {COPY}", lost={0: [29]})
    assert seen(task, [ContextType.SDMA], ["id", "tailDataLength"]) == [(1, 16)]


def test_an_unknown_kind_of_core():
    with pytest.raises(InputError, match=r"^cores is 'scalar', neither 'cube' nor 'vector'$"):
        seen(task_of("LABEL"), ["AIV"], [], "scalar")
