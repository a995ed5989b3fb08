from support import CRASH, EXAMPLES, LOGS, ffts, write


def test_a_copy_against_its_launch(here):
    text = (EXAMPLES / "logs" / "launch-and-failure.log").read_text()
    out = ffts("explain", write("a.log", text)).prose
    assert "reduce (add, fp32) 32 KiB 0x12c080100000 -> 0x12c0c0008000" in out
    assert "changed in 1 field: context 4 pred_cnt: 1 -> 0" in out
    broken = text.replace("The 5 context-buf[1]=0x02020000", "The 5 context-buf[1]=0x03030000")
    assert (
        "error [count-above-in-degree] context 5" in ffts("explain", write("a.log", broken)).prose
    )


def test_a_launch_without_ids_is_joined_as_a_guess(here):
    out = ffts("explain", write("a.log", LOGS["mix-launch"].read_text() + CRASH)).prose
    assert "as it was launched (that this is its launch is a guess" in out
