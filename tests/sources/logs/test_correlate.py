import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA, LOGS, plog, write

from ffts_construct import explain
from ffts_construct.sources.logs.correlate import correlate
from ffts_construct.sources.logs.events import Knowledge
from ffts_construct.sources.logs.lines.read import ROWS
from ffts_construct.sources.logs.scan import scan
from ffts_construct.sources.logs.session import Session

SAMPLES = [*sorted((DATA / "failures").glob("*.log")), *LOGS.values()]


def crash(task, device=0):
    """Every number in it tells the task."""
    ids = f"device_id={device}, stream_id={task}, task_id={task}"
    return [
        f"Task run failed, {ids}, sqe_type=0(ffts), errType=0x1(task exception), sqSwStatus=0",
        f"The error from device(chipId:{device}, dieId:0), serial number is {task}, there is an "
        f"aivec error exception, core id is {task}, error code = {1 << task:#x}, dump info: pc "
        f"start: 0x{task}000, current: 0x{task}100, vec error info: 0, para base: 0x{task}0000.",
        f"The extend info: errcode:({1 << task:#x}, 0, 0) errorStr: reason {task} fixp_error0 "
        f"info: 0, fixp_error1 info: 0, blk:{task}, sublk:0, subErrType:4.",
        "Kernel task happen error, retCode=0x31, [vector core exception].",
        f"[AIC_INFO] args(0 to 1) after execute:0x{task}, 0x{task}.",
        f"tilingKey = {task}, print 1 Times totalLen=(2*8), argsSize=16, blockDim={task}",
        f"[DFX_INFO]Aicore kernel execute failed, {ids}, flip_num=0, fault kernel_name=K_{task}, x",
        f"[Dump][Exception] begin to load normal tensor, index:{task}",
    ]


def hang(task, device=0):
    return [
        f"The error from device(chipId:{device}, dieId:0), serial number is {task}, hccl fftsplus "
        f"task timeout occurred during task execution, stream_id:{task}, sq_id:1, task_id:{task}, "
        f"stuck notify num:1, timeout:{task}.",
        f"The 0 stuck notify wait context info:(context_id={task}, notify_id={task}).",
        f"fftsplus task execute failed, dev_id={device}, stream_id={task}, task_id={task}, "
        f"context_id={task}, thread_id=0, err_type=13[hccl fftsplus timeout]",
        f"FFTS+ run failed, base information is streamID:[{task}], taskID[{task}], tag[Reduce_g].",
        f"FFTS+ run failed, opData information is deviceId[{device}], index[{task}], count[8].",
    ]


def failures(directory, text):
    return [each.failure for each in explain(write(directory / "a.log", text)).explanations]


def tasks_told(failure):
    """The task that each of its facts is of."""
    told = [failure.task_id, failure.stream_id, failure.context_id, failure.notify_id]
    told += [failure.tiling_key, failure.block_dim, *failure.arguments.values()]
    told += [tensor.index for tensor in failure.tensors]
    told += [failure.timeout and int(failure.timeout), failure.operator and failure.operator.index]
    told.append(failure.kernel_name and int(failure.kernel_name[2:]))
    for core in failure.core_reports:
        told += [core.id, core.block, core.start_pc and core.start_pc >> 12]
        told.append(core.errcode[0].bit_length() - 1)
    return [task for task in told if task is not None]


@pytest.mark.parametrize("first", [crash, hang])
@pytest.mark.parametrize("second", [crash, hang])
def test_a_lost_line_moves_no_fact_to_another_task(first, second, tmp_path):
    lines = first(1) + second(2)
    assert [set(tasks_told(each)) for each in failures(tmp_path, plog(*lines))] == [{1}, {2}]
    for lost in range(len(lines)):
        found = failures(tmp_path, plog(*lines[:lost], *lines[lost + 1 :]))
        assert all(len(set(tasks_told(each))) <= 1 for each in found), lines[lost]
        assert {task for each in found for task in tasks_told(each)} == {1, 2}


@given(
    reports=st.lists(st.sampled_from([crash, hang]), min_size=2, max_size=3),
    by_process=st.booleans(),
    random=st.randoms(),
)
def test_interleaving_changes_no_failure(tmp_path_factory, reports, by_process, random):
    directory = tmp_path_factory.mktemp("logs")
    texts = [
        plog(*report(1, device=n), pid=900 + n if by_process else 900, thread=n + 1)
        for n, report in enumerate(reports)
    ]

    def told(text):
        found = failures(directory, text)
        return sorted((f.device, f.pid, f.kind, f.task_code, tasks_told(f)) for f in found)

    queues, mixed = [text.splitlines(keepends=True) for text in texts], ""
    while queues := [queue for queue in queues if queue]:
        mixed += random.choice(queues).pop(0)
    assert told(mixed) == sorted(each for text in texts for each in told(text))


def assert_no_event_vanishes(text):
    session = Session()
    scan(session, "a.log", [text.encode()])
    events = [each for each in session.events if not isinstance(each, Knowledge)]
    kept = {
        where.line
        for incident in correlate(events)
        for event in (*incident.events, *incident.wrappers)
        for where in (event.where, *event.also)
    }
    assert kept == {event.where.line for event in events}


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_no_event_of_a_sample_vanishes(path):
    assert_no_event_vanishes(path.read_text())


@given(st.lists(st.sampled_from([row.sample for row in ROWS]), min_size=5, max_size=25))
def test_no_event_vanishes_in_any_order(tmp_path_factory, lines):
    assert_no_event_vanishes(plog(*lines))
    failures(tmp_path_factory.mktemp("logs"), plog(*lines))


def test_the_synchronising_thread_repeats_one_failure(tmp_path):
    repeats = [f"GetError:{line}" for line in crash(1)[1:7]]
    text = plog(*crash(1)) + plog(*repeats, thread=2, time="2026-03-02-10:20:00")
    [failure] = failures(tmp_path, text)
    assert (failure.cores, failure.time) == ([1], "2026-03-02-10:00:00.000.000")


def test_a_model_gives_way_to_the_task_inside_it(tmp_path):
    text = plog(
        "Task run failed, device_id=0, stream_id=2, task_id=9, sqe_type=7(notify wait), "
        "errType=0x20(sq sw status error), sqSwStatus=0x10010001",
        *crash(1)[1:3],
        "model execute task failed, device_id=0, model stream_id=2, model task_id=8, model_id=3",
        "Real fault task, device_id=0, stream_id=1, task_id=1, type=66[KERNEL_AIVEC].",
        crash(1)[6],
    )
    [failure] = failures(tmp_path, text)
    assert (failure.kind, failure.model_id, set(tasks_told(failure))) == ("kernel", 3, {1})
    assert failure.cores == [1]


@pytest.mark.parametrize(
    ("sqe_type", "error_type", "kind", "engine"),
    [
        (0, 1, "other", None),
        (1, 1, "kernel", "aicpu"),
        (7, 4, "hang", "notify"),
        (11, 1, "copy", "copy"),
        (3, 8, "other", "sqe"),
        (99, 1, "other", None),
    ],
)
def test_a_completion_alone_is_a_failure(sqe_type, error_type, kind, engine, tmp_path):
    line = (
        f"Task run failed, device_id=1, stream_id=4, task_id=5, sqe_type={sqe_type}(x), "
        f"errType={error_type:#x}(y), sqSwStatus=0"
    )
    [failure] = failures(tmp_path, plog(line))
    assert (failure.kind, failure.engine, failure.device, failure.task_id) == (kind, engine, 1, 5)


def test_a_launch_in_another_file_with_the_same_ids_and_another_size_is_not_the_failures():
    [alone] = explain(LOGS["mix-crash"]).explanations
    [beside] = explain(LOGS["launch-two-threads"], LOGS["mix-crash"]).explanations
    assert len(beside.failure.tasks) == len(alone.failure.tasks) == 1 and beside.changed is None
