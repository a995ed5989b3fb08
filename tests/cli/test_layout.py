from support import ffts


def test_layout_command():
    assert "sdma_sqe_header" in ffts("layout", "sdma", "--offset", "0x4d").out
    assert [
        o["name"] for o in ffts("layout", "AIV", "--offset", 3, "--format", "jsonl").objects
    ] == [
        "reserved_3_0",
        "dump_switch",
        "aten",
    ]
    assert "MIX_AIC" in ffts("layout").out
    assert "did you mean Sdma".lower() in ffts("layout", "sdam").err.lower()
    assert ffts("layout", "sqe", "--offset", 64).status == 2
