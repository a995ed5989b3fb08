import pytest
from support import BUFFERS, buffer, ffts

from ffts_construct import (
    ContextType,
    FieldError,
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
