import pytest
from support import BUFFERS, DATA, PROFILE, ffts, timings

from ffts_construct import (
    InputError,
    read_timings,
)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\t", "").replace(",", "\t").encode("utf-16"),
        lambda text: text.replace("31.5", "3.15E+01"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: (
            "Profile of step 3\n\n"
            + text.upper().replace("TOPK4_MEMSET", "TopK4_MemSet").replace("TOPK4", "TopK4")
            + ",,,\n"
        ),
    ],
)
def test_a_profile_saved_again_reads_the_same(resave, here):
    assert timings(resave(PROFILE)) == timings(PROFILE)
    assert str(timings(PROFILE)[0][0].start) == "1767225600000107.125"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PROFILE.replace("1767225600000107.125", "1.76723E+15"), "profile.csv:3: .* lost digits"),
        (PROFILE.replace("3.250", "0").replace("7.125", "0").replace("4.500", "0"), "spreadsheet"),
        (PROFILE.replace("31.5", '"1,315"'), "thousands or decimals"),
        (PROFILE.replace("31.5", "soon"), "not a time"),
        (
            "kernel_name,stream_id,task_id,task_time(us)\nK,2,8,1\n",
            "no Context ID column; export op_summary",
        ),
        (PROFILE.replace(",8,", ",9,"), "task ids 9 have one"),
    ],
)
def test_a_profile_that_cannot_be_trusted_is_refused(text, message, here):
    with pytest.raises(InputError, match=message):
        timings(text)


def test_runs_stay_apart_and_nothing_unmeasured_is_shown(here):
    first, second = timings(PROFILE + "0,8,2,TopK4,MIX_AIC,1767225600000914.500,N/A,2,1\n")
    assert (list(first), list(second), second[1].duration) == ([0, 1], [1], None)
    options = ["--timings", "profile.csv", "--stream", 2, "--task-id", 8]
    out = ffts("replay", BUFFERS["mix-with-memset"], *options, "--run", 1).out
    assert "not measured: context 0" in out and "31.5" not in out and "critical path" not in out
    assert "--stream" in ffts("replay", BUFFERS["mix-with-memset"], *options[:2]).err


def test_the_real_profile(real):
    options = ["--timings", real / "kernel_details.csv", "--stream", 16, "--task-id", 1844]
    out = ffts("replay", BUFFERS["mix-with-memset"], *options).prose
    assert "0 NonZero57_MemSet 1699529623268645.5 us 8.02 us" in out and "4.74 us" in out
    assert "critical path: 0 -> 1" in out and "contradiction" not in out


def test_a_profile_of_two_devices():
    path = DATA / "failures" / "two-devices.csv"
    for device, duration in enumerate(["31.5", "99.5"]):
        [run] = read_timings(path, stream_id=2, task_id=8, device=device)
        assert str(run[1].duration) == duration
