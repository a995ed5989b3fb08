import sys
from dataclasses import replace

import pytest
from planted import ALL, FAULTS, OPTIONS
from stories.producers import failing_if, with_warnings
from support import EXAMPLES, with_builder, workload_of

from ffts_construct import InputError, fuzz, rerun
from ffts_construct.fuzzing import streams


@pytest.fixture(scope="module")
def programs(compile_c):
    return {name: compile_c("-Wall", "-Werror", EXAMPLES / f"{name}.c") for name in OPTIONS}


@pytest.mark.parametrize("name", OPTIONS)
def test_a_sound_producer_passes(name, programs):
    result = fuzz([programs[name]], seed=1, examples=230, strict=True, **OPTIONS[name])
    assert (result.failure, result.ok, result.runs, result.hints) == (None, True, 230, [])


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_a_planted_fault_is_found_and_shrunk(name, fault, programs):
    timeout = 1.5 if fault == "hang" else 20
    result = fuzz([programs[name], fault], seed=1, timeout=timeout, **OPTIONS[name])
    kind, said = FAULTS[name, fault]
    assert (result.ok, result.failure.kind) == (False, kind) and said in str(result.failure)


def only_if(accepts):
    return lambda workload: with_builder(workload) if accepts(workload) else None


def broken_if(*is_hit):
    """Raises a different error for each condition."""

    def produce(workload):
        for error, condition in zip((KeyError, OSError, EOFError), is_hit, strict=False):
            if condition(workload):
                raise error
        return with_builder(workload)

    return produce


def test_a_producer_of_single_operations_does_not_pass():
    single = only_if(lambda workload: len(workload.operations) == 1)
    result = fuzz(single, seed=1, examples=20)
    assert repr(result) == (
        "<no pass: the producer accepted no workload of two operations, so next to nothing was "
        "tested (seed 1, 20 workloads, 17 declined)>"
    )
    assert (
        repr(fuzz(single, seed=1, examples=9, max_operations=1))
        == "<passed (seed 1, 9 workloads, 0 declined)>"
    )
    assert rerun(single, workload_of("wait 1")).ok
    assert repr(rerun(single, workload_of("wait 1;wait 2"))) == (
        "<no pass: the producer declined every workload, so nothing was tested "
        "(seed None, 1 workload, 1 declined)>"
    )


def hints_of(accepts, **options):
    """With the workloads that were declined."""
    declined = []
    producer = only_if(lambda workload: accepts(workload) or declined.append(workload))
    return fuzz(producer, seed=1, examples=44, **options).hints, declined


def test_what_the_declined_have_in_common():
    assert hints_of(lambda w: True) == ([], [])
    assert hints_of(lambda w: False)[0] == [
        "not even one operation alone was accepted: see whether the driver knows its line, or name others with --operations"
    ]
    hints, declined = hints_of(lambda w: not w.edges and {o.kind for o in w.operations} == {"copy"})
    with_edges = sum(bool(each.edges) for each in declined)
    assert hints == [
        f"{with_edges} of the declined have edges: try --shape list, or --shape streams",
        f"{len(declined) - with_edges} more of the declined have an operation other than copy: try --operations copy",
    ]
    hints, declined = hints_of(lambda w: len(w.operations) <= 3, shape="list", max_operations=300)
    assert hints == [
        f"{len(declined)} of the declined have an operation count above 3: try --max-operations 3"
    ]
    hints, declined = hints_of(lambda w: streams.count(w.steps) <= 2, shape="streams")
    assert hints == [
        f"{len(declined)} of the declined have a stream count above 2: try --max-streams 2"
    ]


def test_keep_going_reports_each_failure_once():
    producer = broken_if(
        lambda w: any(kind == "wait" and values[0] > 999 for kind, values in w.operations),
        lambda w: w.most_successors > 26,
        lambda w: w.most_predecessors > 255,
    )
    options = {"seed": 1, "operations": ["wait"], "examples": 90}
    result = fuzz(producer, keep_going=True, **options)
    assert [str(each) for each in result.failures] == [
        "wait 1000: the producer raised KeyError()",
        "27 successors: the producer raised OSError()",
        "256 predecessors: the producer raised EOFError()",
    ]
    assert result.failure is result.failures[0] and len(fuzz(producer, **options).failures) == 1


def counting(producer):
    seen = []
    return seen, lambda workload: (seen.append(workload), producer(workload))[1]


def test_a_minimal_boundary_case_is_not_shrunk_again():
    seen, producer = counting(broken_if(lambda w: w.most_successors > 26))
    assert fuzz(producer, seed=1).runs == len(seen)


def test_a_long_list_is_shrunk_by_halves():
    seen, producer = counting(broken_if(lambda w: len(w.operations) > 700))
    result = fuzz(producer, seed=1, shape="list", operations=["record"])
    assert len(result.failure.workload.operations) == 701 and len(seen) - result.runs < 25


def test_a_failure_that_needs_an_earlier_launch_keeps_it():
    def stale(workload):
        first, *later = workload.launches
        return [with_builder(first if task.is_relaunch else task) for task in (first, *later)]

    failure = fuzz(stale, seed=1, launches=3, operations=ALL[::-1]).failure
    assert (failure.launch, failure.workload.to_text().split("\n")) == (
        1,
        ["doorbell 137438954032 0", "relaunch", "doorbell 137438954032 1", ""],
    )


def test_a_lost_relay_is_shrunk_to_its_streams():
    def forgetful(workload):
        if streams.has_relay(workload.steps):
            workload = replace(workload, steps=())
        return with_builder(workload)

    workload = fuzz(forgetful, seed=1, shape="streams", operations=["wait"]).failure.workload
    assert len(workload.operations) == 2 and streams.count(workload.steps) <= 3


@pytest.mark.parametrize(
    ("stderr", "status", "reason"),
    [
        ("a.c:3:5: runtime error: shift too large\nSUMMARY: UndefinedBehaviorSanitizer: x", 0, "a.c:3:5: runtime error: shift too large"),
        ("==1==ERROR: AddressSanitizer: at 0x1\nSUMMARY: AddressSanitizer: heap-use-after-free a.c:9", 1, "AddressSanitizer: heap-use-after-free a.c:9"),
        ("WARNING: ThreadSanitizer: data race", 3, "WARNING: ThreadSanitizer: data race"),
        ("driver: runtime error: not supported", 3, None),
    ],
)  # fmt: skip
def test_a_sanitizers_report_is_the_reason(stderr, status, reason):
    script = (
        f"import sys; print({stderr!r}, 'x' * 9000, sep='\\n', file=sys.stderr); sys.exit({status})"
    )
    failure = rerun([sys.executable, "-S", "-c", script], workload_of("wait 1")).failure
    assert (failure and (failure.kind, failure.reason)) == (reason and ("sanitizer", reason))


@pytest.mark.parametrize(("count", "launched"), [(1, "1"), (3, "more")])
def test_each_task_must_be_launched_once(count, launched):
    workload = workload_of("wait 1;launch;wait 1")
    failure = rerun(lambda w: [with_builder(w.launches[0])] * count, workload).failure
    assert (failure.kind, failure.reason) == (
        "launch-count",
        f"it was asked for 2 tasks, and launched {launched}",
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"launches": 2}, "--launches needs --record: standard output holds only one task"),
        ({"shape": "tree"}, "shape is 'tree'; choose from graph, list, streams"),
        ({"max_operations": 2001}, "max_operations is 2001, outside 1..2000"),
        ({"max_operations": 65538, "shape": "list"}, "max_operations is 65538, outside 1..65537"),
        ({"max_streams": 0}, "max_streams is 0, outside 1..1024"),
        ({"launches": 65}, "launches is 65, outside 1..64"),
        ({"operations": []}, "operations is (); choose from copy, wait, record, kernel, reduce, doorbell"),
        ({"ignore": ["cycles"]}, "there is no rule 'cycles'; did you mean cycle?"),
    ],
)  # fmt: skip
def test_options_that_are_refused(options, message):
    with pytest.raises(InputError) as error:
        fuzz(["true"], **options)
    assert str(error.value) == message


def test_a_seed_repeats_a_run():
    def seen(seed):
        found = []
        fuzz(found.append, seed=seed, examples=60, operations=["wait"], max_operations=9)
        return found

    assert seen(5) == seen(5) != seen(6)
    assert max(len(workload.operations) for workload in seen(5)) == 9


def test_a_rerun_is_one_run():
    def facts(producer, **options):
        result = rerun(producer, workload_of("wait 1"), **options)
        assert result.failures == ([result.failure] if result.failure else [])
        kinds = [(each.kind, each.is_recorded) for each in result.failures]
        return result.ok, result.runs, result.declined, kinds, dict(result.warnings)

    assert facts(with_warnings) == (True, 1, 0, [], {"unusual-notify": 1})
    assert facts(with_warnings, ignore=["unusual-notify"]) == (True, 1, 0, [], {})
    assert facts(with_warnings, strict=True)[3] == [("unusual-notify", False)]
    assert facts(lambda _: None) == (False, 1, 1, [], {})
    assert facts(lambda _: [], record=True)[3] == [("launch-count", True)]


def test_several_launches_are_always_recorded():
    failure = rerun(failing_if(bool), workload_of("wait 1;launch;wait 2")).failure
    assert failure.is_recorded and failure.stderr.endswith("KeyError\n")


def test_progress_limits_and_a_fresh_seed():
    steps, seen = [], []

    def producer(workload):
        seen.append(workload)
        return with_builder(workload)

    options = {"shape": "streams", "operations": ["copy"], "max_streams": 2, "max_length": 7}
    first = fuzz(producer, examples=3, progress=lambda *step: steps.append(step), **options)
    assert steps == [(1, 3), (2, 3), (3, 3)]
    assert max(step.stream for each in seen for step in each.steps) == 1
    assert max(op.arguments[2] for each in seen for op in each.operations) == 7
    second = fuzz(producer, seconds=0, **options)
    assert second.runs == 1 and first.seed != second.seed and 0 <= first.seed < 1 << 32
