import json
import os
import shlex
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument
from support import EXAMPLES, ffts, ffts_process, with_builder, write

from ffts_construct import Builder, check, decode, encode, fuzz, load_workload, rerun
from ffts_construct.fuzzing.sampling import sample
from ffts_construct.fuzzing.scenes import FAULTS
from ffts_construct.fuzzing.workload import Operation, Workload
from ffts_construct.layout import LAYOUTS
from ffts_construct.strategies import contexts, faulty_tasks, sqes, workloads


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name != "SdmaHeader"])
def test_strategies_reach_both_ends_of_every_field(name):
    records = sample(sqes() if name == "Sqe" else contexts(name), 150, seed=1)
    for field in LAYOUTS[name].fields.values():
        values = [getattr(record, field.name) for record in records]
        seen = set(values if field.count == 1 else (item for items in values for item in items))
        assert field.name == "context_type" or {0, field.maximum} <= seen, field.name


@given(contexts(source_address_base=st.integers(5, 9), predCnt=3, opcode="MAX"))
def test_overrides(record):
    assert (record.type_name, record.pred_cnt, record.opcode) == ("SDMA", 3, 2)
    assert 5 <= record.source_address_base <= 9


@pytest.mark.parametrize(
    "impossible",
    [
        lambda: contexts("SDMA", aten=2),
        lambda: contexts("SDAM"),
        lambda: contexts(opcode=1, schem=1),
        lambda: faulty_tasks(rules=["cycles"]),
        lambda: workloads(operations=["jump"]),
    ],
)
def test_the_impossible_is_an_invalid_argument(impossible):
    with pytest.raises(InvalidArgument):
        impossible()


def test_a_fault_that_only_a_drawn_workload_finds_is_shrunk_too():
    def forgetful(workload):
        if workload.most_successors > 60:
            workload = Workload(
                workload.operations, workload.edges[:-1] if workload.most_predecessors < 2 else ()
            )
        return with_builder(workload)

    failure = fuzz(forgetful, seed=2, operations=["wait"], max_operations=200).failure
    assert (len(failure.workload.operations), failure.workload.most_successors) == (62, 61)


def test_what_is_fine():
    workload = Workload(
        (Operation("copy", (1 << 40, 1 << 41, 1 << 32)), Operation("wait", (3,))), ()
    )

    def hccl(workload, mark=0x5A):
        builder = Builder()
        wait = builder.wait(3, after=builder.label())
        builder.copy(1 << 40, 1 << 41, 1, data_length=0, reserved_5=mark, after=wait)
        records = decode(builder.build().to_bytes())
        for record in records:
            record.successors = [2 - id for id in record.successors]
        return encode(reversed(records))

    assert rerun(hccl, workload)
    assert not rerun(lambda workload: hccl(workload, mark=0), workload)


def test_callables_that_raise_hang_or_decline():
    assert "ZeroDivisionError" in fuzz(lambda workload: 1 // 0).failure.stderr
    assert "hung" in fuzz(lambda workload: time.sleep(9), timeout=0.05).failure.reason
    result = fuzz(lambda workload: None, examples=5)
    assert not result and (result.failure, result.declined) == (None, 5)


def test_a_seed_repeats_a_run():
    def seen(seed):
        found = []
        fuzz(found.append, seed=seed, examples=60, operations=["wait"], max_operations=9)
        return found

    assert seen(5) == seen(5) != seen(6)
    assert max(len(workload.operations) for workload in seen(5)) == 9


def test_the_command_saves_a_failure_that_replays(producer, here):
    result = ffts_process("fuzz", "--seed", 1, "--", producer, "successors")
    [saved] = here.iterdir()
    assert result.status == 1 and "27 successors" in result.out
    assert load_workload(saved).most_successors == 27
    assert ffts("check", saved / "buffer.bin", "--sqe", saved / "sqe.bin").status == 1
    [again] = [shlex.split(line) for line in result.out.splitlines() if "--replay" in line]
    assert ffts(*again[1:]).status == 1
    assert ffts(*again[1:-1]).status == 0


def test_declining_everything_and_a_missing_command(here):
    assert ffts("fuzz", "--examples", 3, "--", "sh", "-c", "exit 3").status == 2
    assert "cannot be run" in ffts("fuzz", "--", "./nothing; true").err
    assert "on fire" in ffts("fuzz", "--", "sh", "-c", "echo on fire >&2; exit 1").out


@pytest.mark.parametrize("ending", ["exit 3", "wait"])
def test_no_child_is_left_behind(ending, here):
    workload = Workload((Operation("wait", (1,)),), ())
    rerun(["sh", "-c", f"sleep 600 & echo $! > pid; {ending}"], workload, timeout=0.5)
    status = f"/proc/{(here / 'pid').read_text().strip()}/status"
    for _ in range(100):
        if not os.path.exists(status) or "zombie" in open(status).read():  # noqa: SIM115
            return
        time.sleep(0.05)
    pytest.fail("the child still runs")


@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_recorder_serves_each_launch_call(language, compile_c, here):
    recorder = compile_c("-c", "-Wall", "-Werror", "-x", language, EXAMPLES / "recorder.c")
    calls = [
        "rtFftsPlusTaskLaunchWithFlag(info, NULL, 0)",
        "rtGeneralCtrl(&(uintptr_t){(uintptr_t)info}, 1, 3)",
    ]
    for call in calls:
        source = (
            (EXAMPLES / "dispatcher.c")
            .read_text()
            .replace("rtFftsPlusTaskLaunch(info, NULL)", call)
        )
        declared = f"int {call.partition('(')[0]}();\n"
        program = compile_c("-std=c11", "-w", write("d.c", declared + source), recorder)
        assert fuzz([program], operations=["wait"], examples=8, max_operations=9)


def test_generate(here):
    for name in ("a", "b"):
        assert ffts("generate", "-o", name, "--count", 30, "--seed", 3, "--faulty").status == 0
    manifest = [json.loads(line) for line in (here / "a.manifest.jsonl").read_text().splitlines()]
    assert [entry["file"] for entry in manifest] == sorted(os.listdir("a"))
    assert {entry["rule"] for entry in manifest} == set(FAULTS)
    for entry in manifest:
        data = (here / "a" / entry["file"]).read_bytes()
        assert data == (here / "b" / entry["file"]).read_bytes()
        assert [finding.rule for finding in check(data).findings] == [entry["rule"]]
    assert ffts("generate", "-o", "a").status == 2
    ffts("generate", "-o", "sound", "--count", 10)
    assert "10 tasks checked: 0 errors, 0 warnings" in ffts("check", "sound").out


def test_a_missing_extra_is_one_line():
    script = (
        "import sys; sys.modules['hypothesis'] = None; from ffts_construct.cli import main; main()"
    )
    done = os.popen(shlex.join([sys.executable, "-c", script, "fuzz", "true"]) + " 2>&1")
    [line] = done.read().splitlines()
    assert "ffts_construct[fuzz]" in line and os.waitstatus_to_exitcode(done.close()) == 2
