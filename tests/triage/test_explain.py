from concurrent.futures import ThreadPoolExecutor

import pytest
from printing import failed, log
from support import CRASH, EXAMPLES, LOGS, ffts, plog, write

from ffts_construct import explain

DEVICE = "The error from device(chipId:1, dieId:0), serial number is 3, "


IDS = "dev_id=1, stream_id=4, task_id=5, context_id=7"


FAILED = {"device": 1, "stream_id": 4, "task_id": 5, "context_id": 7, "ffts_plus": True}


KERNEL = {"kind": "kernel", "kernel_name": "Op_12", "start_pc": 0x1200}


TIMEOUT = (
    f"{DEVICE}hccl fftsplus task timeout occurred during task execution, "
    "stream_id:4, sq_id:9, task_id:5, stuck notify num:1, timeout"
)


CORE = (
    ", core id is 3, error code = 0, dump info: pc start: 0x1200, current: 0x1234, "
    "vec error info: 0, para base: 0x5000."
)


PLAIN = (
    ", device_id=1, stream_id=4, report_stream_id=4, task_id=5, flip_num=0, "
    "fault kernel_name=Op_12, program id=0."
)


WORDINGS = {
    f"fftsplus task execute failed, {IDS}, thread_id=2, err_type=12[fftsplus aivector error], "
    "pc start=0x1200. fault kernel_name=Op_12, blockDim=20.": (
        FAILED | KERNEL | {"thread_id": 2, "block_dim": 20, "core_kind": "vector"}
    ),
    f"fftsplus task execute failed, {IDS}, thread_id=0, err_type=11[fftsplus aicore error], "
    "pcStart=0x1200, kernelName:Op_12": FAILED | KERNEL | {"core_kind": "cube"},
    f"fftsplus task execute failed, {IDS}, thread_id=0.": FAILED,
    f"FftsPlus task execution failed, {IDS}, thread_id=0, err_type=5[fftsplus aicpu error], "
    "error_code=1.": FAILED | {"error": "fftsplus aicpu error"},
    f"FftsPlus context copy failed, {IDS}, thread_id=0, err_type=4[x], retCode=0x1.": FAILED,
    f"fftsplus task report failed, {IDS}, maxctx_num:3, thread_Id=0, err_type=13[x]": FAILED,
    f"FftsPlusTask report failed, {IDS}, maxctx_num:3, thread_Id=0, err_type=13[x]": FAILED,
    "fftsplus streamId=4, taskId=65541, context_id=65535, expandtype=1, rtCode=0x7150050,"
    "[fftsplus exception], psStart=0x1200, kernel_name=Op_12, binHandle=(nil), binSize=0.": (
        KERNEL | {"task_id": 5, "context_id": None}
    ),
    f"{TIMEOUT}:1836.": {"kind": "hang", "timeout": "1836", "chip": 1, "task_id": 5},
    f"{TIMEOUT}=30min(default).": {"timeout": "30min(default)"},
    f"{DEVICE}there is a fftsplus sdma error, sdma channel is 2, sdmaState=0x6, sdmaTslotid=0x1, "
    "sdmaCxtid=0x1a, sdmaThreadid=0x0, irqStatus=0x4, cqeStatus=0x150000.": (
        {"kind": "copy", "context_id": 26, "sdma_channel": 2, "sdma_status": 10}
    ),
    f"{DEVICE}an exception occurred during fftsplus AICPU execution, aicpuId:1, aicpuState:2, "
    "aicpuTslotid:3, aicpuCxtid:12, aicpuThreadid:0.": {"context_id": 12, "ffts_plus": True},
    f"{DEVICE}there is a fftsplus dsa error, dsa channel is 1, error intr status=0x1, "
    "dsaCtxid=0x10, dsaThreadid=0x0.": {"context_id": 16},
    f"{DEVICE}there is an exception of fftsplus aicore error{CORE}": (
        {"core_kind": "cube", "cores": [3], "fault_offset": 0x34, "arguments_address": 0x5000}
    ),
    f"{DEVICE}there is an fftsplus aivector error exception{CORE}": {"ffts_plus": True},
    f"{DEVICE}there is an aicore error exception{CORE}": {"ffts_plus": False, "kind": "kernel"},
    f"[DFX_INFO]AI Core kernel execution failed{PLAIN}": {"tiling_key": 12, "ffts_plus": False},
    f"Aicore kernel execute failed{PLAIN}": {"kernel_name": "Op_12", "stream_id": 4},
    "[TaskExceptionHandler][Callback]FFTS+ run failed, base information is streamID:[32], "
    "taskID[65541], tag[AllReduce_g0], AlgType(level 0-1-2):[ring].": (
        {"collective": "AllReduce_g0", "task_id": 5, "stream_id": None, "ffts_plus": True}
    ),
}


@pytest.mark.parametrize("line", WORDINGS)
def test_every_wording_in_a_plog_and_in_a_traceback(line, here):
    traceback = (
        "[rank0]: RuntimeError: ACL stream synchronize failed, error code:507048\n"
        "[rank0]: EZ9999: [PID: 4711] 2026-03-02-10:00:00.000.000 Inner error\n"
        f"[rank0]:         {line}[FUNC:Process][FILE:x.cc][LINE:12]\n"
    )
    for text in (log([line]), traceback):
        [facts] = ffts("explain", write("in.txt", text), "--format", "jsonl").objects
        assert facts.items() >= (WORDINGS[line] | {"pid": 4711}).items()
        assert facts["time"] == "2026-03-02-10:00:00.000.000"
        assert ffts("explain", "in.txt").status == 0


def test_a_cut_number_is_not_a_smaller_one(here):
    for end in ("", "\n"):
        [each] = explain(
            write("cut.log", failed(4, 5, 123)[:-50].partition("=123")[0] + end)
        ).explanations
        assert each.failure.context_id is None
    text = "fftsplus task execute failed, dev_id=0, stream_id=4, task_id=12\n"
    assert explain(write("cut.log", text)).explanations[0].failure.task_id is None


def test_a_disagreement_is_said(here):
    text = CRASH.replace("pc start: 0x12c0e19be3f0", "pc start: 0x12c0e19be000")
    assert "but 0x12c0e19be3f0 in the context" in ffts("explain", write("c.log", text)).prose


def test_two_crashes_of_one_thread_stay_apart(here):
    second = (
        CRASH.replace("task_id=5", "task_id=6")
        .replace("0x1800004000", "0x7")
        .replace("is 14", "is 2")
    )
    found = [each.failure for each in explain(write("a.log", CRASH + second + CRASH)).explanations]
    assert [(f.task_id, f.cores, f.arguments[7], f.tasks) for f in found] == [
        (5, [14], 0x1800004000, [0]),
        (6, [2], 7, [1]),
    ]


def test_over_many_ranks_the_first_that_is_no_timeout_leads(here):
    for rank in range(12):
        write(f"rank{rank}/plog-4711_1.log", LOGS["timeout-9.0"].read_text())
    write("rank12/plog-4711_1.log", CRASH.replace("-10:00:00", "-10:05:00"))
    result = ffts("explain", ".")
    assert result.out.startswith("Verdict: failed-first")
    assert "13 failed tasks of 2 kinds, in 13 processes" in result.out
    assert result.out.index("A kernel failed") < result.out.index("A task hung")
    assert result.out.count("A task hung") == 1 and "11 more tasks failed alike" in result.out
    assert ffts("explain", ".", "--all").out.count("A task hung") == 12
    assert [o["group"] for o in ffts("explain", ".", "--format", "jsonl").objects] == [0] + [1] * 24


def test_ranks_in_one_paste_stay_apart(here):
    lines = [
        line.partition("PrintErrorInfo:")[2]
        for line in LOGS["timeout-no-words"].read_text().splitlines(keepends=True)
    ]
    paste = "".join(f"[rank{rank}]:   {line}" for line in lines for rank in (0, 1))
    out = ffts("explain", write("paste.txt", paste)).prose
    assert "in 2 processes" in out and "Where [rank0], device 0" in out and "[rank1], device" in out


def test_the_real_plain_kernel(real, here):
    description = 'definitions = "struct T { uint32_t total; uint32_t tiles; };"\n'
    write("add.toml", description + '[[variant]]\nkeys = [0]\nname = "only"\nstruct = "T"')
    result = ffts("explain", real / "plog-add-custom.log", "--kernel", "add.toml")
    for text in (
        "13000 x input",
        "1c000 y input",
        "25000 z output",
        "total = 16384 tiles = 8",
        "cores 14-21",
    ):
        assert text in result.prose
    assert "ffts+" not in result.out.lower() and "context" not in result.out.lower()


def test_the_real_mix_kernel_and_task(real):
    [mix] = explain(real / "plog-mix-flash-attention.log").explanations
    assert (mix.tiling_key, mix.arguments.word_count) == (10000000000022420943, 308)
    assert (mix.arguments.tiling.slot, mix.arguments.tiling.offset) == (18, 160)
    [task] = explain(real / "plog-ffts-task-failure.log").explanations
    assert (
        task.failure.kernel_name.startswith("IncreFlashAttention_") and task.failure.context_id == 0
    )


COMPLETION = "Task run failed, device_id=0, stream_id={}, task_id={}, sqe_type=0(ffts), errType=0x1(task exception)"


@pytest.mark.parametrize(
    ("options", "task_ids"),
    [({}, [1, 2, 3]), ({"pid": 8}, [3]), ({"stream_id": 5}, [2]), ({"task_id": 1}, [1])],
)
def test_selecting_failures(options, task_ids, here):
    write("a.log", plog(COMPLETION.format(4, 1), COMPLETION.format(5, 2), pid=7))
    write("b.log", plog(COMPLETION.format(4, 3), pid=8, time="2026-03-02-11:00:00"))
    diagnosis = explain("a.log", "b.log", "c.log", **options)
    assert [each.failure.task_id for each in diagnosis.explanations] == task_ids
    assert (diagnosis.unselected, len(diagnosis.job.ranks)) == (3 - len(task_ids), 2)
    assert [str(each) for each in diagnosis.unread] == ["c.log: no such file or directory"]


def test_the_options_of_read():
    log, steps = EXAMPLES / "logs" / "launch-and-failure.log", []
    assert explain(log, numbers=[0]).explanations[0].context_side == "host"
    with ThreadPoolExecutor(1) as pool:
        diagnosis = explain(log, executor=pool, progress=lambda *step: steps.append(step))
    assert diagnosis.explanations[0].context_side == "device"
    assert steps == [(log.stat().st_size,) * 2]


def test_a_kernels_files_are_used(here):
    write("MatmulAdd_3f9c0a7e.json", '{"kernelName": "MatmulAdd", "supportInfo": {"inputs": [{}]}}')
    [found] = explain(
        write("a.log", CRASH), descriptions=[EXAMPLES / "matmul_add.toml"]
    ).explanations
    assert found.arguments.tiling.fields["totalLength"] == 16384
    assert found.arguments.notes == [
        "the kernel's JSON puts the tiling in slot 1, not 5, so its names are left out"
    ]


WAIT = "notify wait timeout occurred during task execution, stream_id:4, sq_id:4, task_id:1, notify_id=9"
CUT_OFF = (COMPLETION.format(5, 2), "devId=0, streamId=5, taskId=2, MTE errorCode=546.")


def test_over_ranks_faults_lead_then_broken_links_then_waits(here):
    kinds = [
        [WAIT],
        CUT_OFF,
        [COMPLETION.format(6, 3)],
        [COMPLETION.format(6, 4).replace("0x1(", "0x2(")],
    ]

    def order(pids):
        logs = (
            plog(*lines, pid=pid, time=f"2026-03-02-10:0{n}:00")
            for n, (lines, pid) in enumerate(zip(kinds, pids, strict=True))
        )
        return [
            (each.group, each.cause.name)
            for each in explain(write("a.log", "".join(logs))).explanations
        ]

    assert order([1, 2, 3, 4]) == list(enumerate(["fault", "trap", "peer", "wait"]))
    assert order([1, 1, 1, 1]) == list(enumerate(["wait", "peer", "fault", "trap"]))
