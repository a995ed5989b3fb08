from support import ffts, write


def test_encode_warns_and_writes_the_sqe(here):
    write("t.ffts", "5: LABEL -> b\nb: LABEL pred_cnt_init=2\n")
    result = ffts("encode", "t.ffts", "-o", "t.bin", "--sqe-output", "t.sqe")
    assert result.status == 0
    for text in ("context 0, not '5'", "no version line", "warning: [count-above-in-degree]"):
        assert text in result.err
    assert "total 2, ready 1" in ffts("decode", "t.bin", "--sqe", "t.sqe").out
