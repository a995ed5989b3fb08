from support import CRASH, LOGS, ffts, write


def test_no_failure():
    result = ffts("explain", LOGS["ge-debug"])
    assert result.status == 0 and "No failure" in result.out
    assert ffts("explain", "nowhere.log").status == 2


def test_text_from_the_log_cannot_steer_a_terminal(here):
    write("\x1b[2J.log", CRASH.replace("MatmulAdd", "\x1b]0;x\x07\u202eAdd"))
    for command in ("explain", "decode", "check", "replay"):
        result = ffts(command, ".")
        assert not set(result.out + result.err) & set("\x1b\x07\u202e")
