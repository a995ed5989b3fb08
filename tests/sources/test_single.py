from support import buffer, ffts, write

from ffts_construct import decode, encode


def test_a_cut_buffer_gives_its_whole_contexts(here):
    result = ffts("decode", write("cut.bin", buffer("diamond")[:300]), "--format", "jsonl")
    assert (result.status, len(result.objects)) == (0, 2)
    assert "the last 44" in result.err
    assert ffts("decode", write("empty.bin", b"")).status == 2


def test_the_real_buffers(real, here):
    lanes = ffts("decode", real / "copy-lanes.bin", "--sqe", real / "copy-lanes.sqe").out
    assert "total 24, ready 4" in lanes and "copy 128 KiB 0x12c080000000 -> 0x12c0c0000000" in lanes
    for path in real.glob("*.bin"):
        assert encode(decode(path.read_bytes())) == path.read_bytes()
        for format in ("jsonl", "asm"):
            ffts("decode", path, "--format", format, "-o", "text")
            assert ffts("encode", "text").data == path.read_bytes()
