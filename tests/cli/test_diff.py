from support import BUFFERS, EXAMPLES, LOGS, ffts


def test_diff_command():
    both = EXAMPLES / "logs" / "launch-and-failure.log"
    result = ffts("diff", both, "--failed")
    assert result.status == 1 and "context 4 pred_cnt: 1 -> 0" in result.out
    assert "pred_cnt: 0 -> 1" in ffts("diff", both, "--task", 2, "--task", 0).out
    assert "--task" in ffts("diff", both).err
    partial = ffts("diff", LOGS["timeout-9.1"], BUFFERS["hccl-mesh"])
    assert partial.status == 0 and "not compared" in partial.err
