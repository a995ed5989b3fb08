from dumps import DIAMOND
from printing import (
    failed,
    log,
    r5,
)
from support import BUFFERS, LOGS, buffer, ffts, ffts_process, write


def test_decode_views():
    path = BUFFERS["hccl-two-streams"]
    assert "copy 32 KiB 0x12c080000000 -> 0x12c0c0000000" in ffts("decode", path).out
    assert "opcode=ADD data_type=FP32" in ffts("decode", path, "-v", "--id", 4).out
    assert "76 71 1e 00 00 sdma_sqe_header=0x1e71" in ffts("decode", path, "--format", "hex").prose
    assert "source_address_base" in ffts("decode", path, "--id", 0, "--as", "SDMA").out
    chosen = ffts("decode", path, "--id", "2-", "--type", "sdma,LABEL", "--format", "jsonl")
    assert [each["id"] for each in chosen.objects] == [4, 5]
    assert (
        ffts("decode", path, "--id", 1, "--format", "bin").data
        == buffer("hccl-two-streams")[128:256]
    )
    assert ffts("decode", path, "--id", 99).status == 2


def test_no_words_says_how_to_get_them():
    result = ffts_process("decode", stdin=LOGS["timeout-no-words"].read_bytes())
    assert (result.status, result.out) == (2, "")
    for text in ("context 14", "ascend/log", "ASCEND_MODULE_LOG_LEVEL", "HCCL_DIAGNOSE_ENABLE"):
        assert text in result.err


def test_selection_and_listing(here):
    launches = [line for task in range(30) for line in r5(DIAMOND, task % 2, task)]
    write("many.log", log([*launches, failed(1, 7, 0)]))

    def numbers(*options):
        return sorted(
            {o["task"] for o in ffts("decode", "many.log", "--format", "jsonl", *options).objects}
        )

    assert len(ffts("decode", "many.log").out.splitlines()) == 30
    assert "kernel" in ffts("decode", "many.log", "--task", 3).out
    assert numbers() == numbers("--pid", 4711) == list(range(30))
    assert numbers("--stream", 1) == list(range(1, 30, 2))
    assert numbers("--failed") == numbers("--task-id", 7) == numbers("--task", 7) == [7]
    assert ffts("decode", "many.log", "--pid", 1).status == 2
    assert "--task" in ffts("decode", "many.log", "--format", "bin").err
    assert ffts("decode", "many.log", "--format", "bin", "--task", 9).data == buffer("diamond")
