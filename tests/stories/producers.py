"""Producers with one fault each, and what fuzzing and shrinking make of them."""

import hashlib
from functools import partial
from unittest import mock

from support import with_builder, workload_of

from ffts_construct import check, fuzz
from ffts_construct.fuzzing import scenes, streams
from ffts_construct.fuzzing.shrink import shrink
from ffts_construct.views.campaigns import failure_lines, summary_lines


def staged(add):
    """A corpus must repeat for a seed, so a digest stands for each scene's bytes."""
    lines = []
    for n in (0, 1, 2, 3, 4, 5, 1021, 4095):
        scene = scenes.Scene()
        add(scene, n)
        task = scene.build()
        rules = [each.rule for each in check(task).findings if each.severity != "info"]
        digest = hashlib.sha256(task.to_bytes()).hexdigest()[:8]
        lines.append(f"{n}: {task.launch[:2]} {digest} {' '.join(rules) or 'sound'}")
    return "\n".join(lines)


def two_shapes(scene, n):
    scenes.add_shape(scene, ("chain", 6), n)
    scenes.add_shape(scene, ("fan-out", 2), n + 1)


SCENES = {
    name: partial(staged, add)
    for name, add in (
        scenes.PLAIN | scenes.CONTROL | scenes.FAULTS | scenes.SQE_FAULTS | {"shapes": two_shapes}
    ).items()
}


def lengths(task):
    return [each.arguments[2] for each in task.operations if each.kind in ("copy", "reduce")]


def failing_if(*conditions):
    """Each condition raises an exception of its own."""

    def producer(workload):
        for condition, error in zip(conditions, (KeyError, OSError, EOFError), strict=False):
            if any(map(condition, workload.launches)):
                raise error
        return with_builder(workload)

    return producer


def declining_if(condition):
    return lambda workload: None if condition(workload) else with_builder(workload)


def with_warnings(workload):
    task = with_builder(workload)
    for context in task.contexts.values():
        if context.type_name == "NOTIFY_WAIT":
            context.satm = 1
    return task


def launching(change):
    return lambda workload: change([with_builder(task) for task in workload.launches])


def stale_after(is_relaunch):
    def producer(workload):
        tasks = workload.launches
        return [
            with_builder(tasks[0] if each.is_relaunch == is_relaunch else each) for each in tasks
        ]

    return producer


def campaign(producer, **options):
    """Too few examples to reach the drawn ones, which vary with Hypothesis's version."""
    with mock.patch("ffts_construct.fuzzing.campaign.sample", side_effect=AssertionError):
        result = fuzz(producer, seed=1, **{"operations": ["wait"], "max_operations": 30} | options)
    lines = []
    for each in result.failures:
        each.stderr = ""  # a traceback, with paths
        lines += [*failure_lines(each), f"  {each.kind}, {each.detail!r}, {len(each.output)} bytes"]
    return "\n".join([*lines, *summary_lines(result)])


COPIES = {"operations": ["copy"], "max_operations": 2}
STREAMS = {"shape": "streams", "max_streams": 12, "max_operations": 14}
TWICE = COPIES | {"launches": 2, "max_length": 64, "examples": 16}
FUZZED = {
    "sound": (with_builder, {"examples": 12}),
    "one operation is all that is asked": (with_builder, {"examples": 3, "max_operations": 1}),
    "only single operations are accepted": (declining_if(lambda w: len(w.operations) > 1), {"examples": 12}),
    "two operations are enough": (declining_if(lambda w: len(w.operations) > 2), {"examples": 14, "shape": "list"}),
    "nothing is accepted": (declining_if(lambda w: True), {"examples": 3}),
    "long copies are declined": (declining_if(lambda w: max(lengths(w)) > 65535), COPIES | {"examples": 14}),
    "warnings": (with_warnings, {"examples": 11}),
    "warnings, strictly": (with_warnings, {"strict": True}),
    "a wide fork": (failing_if(lambda w: w.most_successors >= 20), {}),
    "a join": (failing_if(lambda w: w.most_predecessors >= 2), {}),
    "a list": (failing_if(lambda w: len(w.operations) >= 9), {"shape": "list"}),
    "a length at a boundary": (failing_if(lambda w: max(lengths(w)) >= 1 << 16), COPIES),
    "a length between boundaries": (failing_if(lambda w: max(lengths(w)) >= 100_000), COPIES),
    "a relay": (failing_if(lambda w: streams.has_relay(w.steps)), STREAMS),
    "too many streams": (failing_if(lambda w: streams.count(w.steps) > 3), STREAMS),
    "three faults": (failing_if(lambda w: w.most_successors >= 12, lambda w: w.most_predecessors >= 10, lambda w: w.operations[0].arguments == (255,)), {"keep_going": True, "max_operations": 260, "examples": 38}),
    "a relay and a wide fork": (failing_if(lambda w: streams.has_relay(w.steps), lambda w: w.most_successors >= 3), STREAMS | {"keep_going": True, "examples": 18}),
    "sound launches": (with_builder, TWICE),
    "a relaunch that is stale": (stale_after(is_relaunch=True), TWICE),
    "a launch that is stale": (stale_after(is_relaunch=False), TWICE),
    "a launch too few": (launching(lambda tasks: tasks[:1]), TWICE),
    "a launch too many": (launching(lambda tasks: [*tasks, tasks[0]]), TWICE),
    "no launch": (launching(lambda tasks: []), TWICE),
}  # fmt: skip
CAMPAIGNS = {
    name: partial(campaign, producer, **options) for name, (producer, options) in FUZZED.items()
}


def shrunk(text, condition, shape="graph"):
    """Each try is a run of the producer, so their number is part of the result."""
    tries = []

    def fails(workload):
        tries.append(workload)
        return condition(workload)

    workload = workload_of(text, shape)
    assert condition(workload)
    lines = [str(each) for each in shrink(workload, fails).lines()]
    shown = lines if len(lines) < 20 else [*lines[:2], f"{len(lines) - 2} more"]
    return f"{'; '.join(shown)}\nin {len(tries)} tries"


def waits(count):
    return ";".join(f"wait {1000 + n}" for n in range(count))


def values(workload, launch=0):
    launches = workload.launches
    return (
        [n for each in launches[launch].operations for n in each.arguments]
        if launch < len(launches)
        else []
    )


FORKS = "wait 1;post 1;post 2;post 3;stream 1;sync 1;wait 2;post 4;post 5;stream 2;sync 2;sync 4;wait 3;post 6;stream 3;sync 3;wait 4;post 7;stream 0;sync 5;sync 6;sync 7;wait 5"
EVERY_KIND = "copy 4096 8192 9;wait 7;record 64;kernel 32 96 5;reduce 16384 32768 12 2 7;doorbell 137438954032 77"
RELAUNCHED = "wait 9;launch;copy 4096 8192 9;wait 7;relaunch;copy 16384 32768 70;wait 7;relaunch;copy 65536 131072 900;wait 7;launch;wait 3"
SHRUNK = {
    "every kind": (EVERY_KIND, lambda w: len(w.operations) == 6),
    "one operation of many": (waits(9), lambda w: 1004 in values(w)),
    "the length of a list": (waits(40), lambda w: len(w.operations) >= 23, "list"),
    "a list that needs all": (waits(17), lambda w: len(w.operations) >= 17, "list"),
    "a list that needs one": (waits(17), lambda w: True, "list"),
    "a list too long to pick from": (waits(601), lambda w: len(w.operations) > 600, "list"),
    "one edge of a clique": (f"{waits(4)};edge 0 1;edge 0 2;edge 0 3;edge 1 2;edge 1 3;edge 2 3", lambda w: len(w.operations) == 4 and bool(w.edges)),
    "an edge that is not needed": (f"{waits(3)};edge 0 1;edge 1 2", lambda w: len(w.operations) == 3),
    "a long chain": (waits(20) + "".join(f";edge {n} {n + 1}" for n in range(19)), lambda w: len(w.edges) >= 4),
    "a power of two": ("wait 60000", lambda w: values(w)[0] >= 1024),
    "a value between powers": ("wait 60000", lambda w: values(w)[0] >= 1000),
    "a value above all powers": ("wait 60000", lambda w: values(w)[0] >= 59999),
    "the least value but one": ("wait 1", lambda w: values(w)[0] >= 1),
    "values of three operations": (waits(3), lambda w: len(w.operations) == 3 and values(w)[1] >= 77),
    "an address in steps of four": (f"record {1 << 40}", lambda w: values(w)[0] >= 0x1000_0005),
    "an address below the plain one": ("copy 4096 8192 9", lambda w: values(w)[0] == 4096),
    "a value too large to bisect": (f"doorbell 137438954032 {1 << 62}", lambda w: values(w)[1] >= 5),
    "a reduction": ("reduce 16384 32768 1200 3 7", lambda w: values(w)[2] >= 100 and values(w)[3] == 3),
    "one stream of three": (FORKS, lambda w: 3 in values(w) and streams.count(w.steps) > 1, "streams"),
    "a sync that is not needed": (FORKS, lambda w: {2, 3} <= set(values(w)) and streams.count(w.steps) > 2, "streams"),
    "a relaunch's length": (RELAUNCHED, lambda w: any(each.is_relaunch and max(lengths(each), default=0) >= 100 for each in w.launches)),
    "what a relaunch keeps": (RELAUNCHED, lambda w: any(each.is_relaunch and len(each.operations) == 2 and each.operations[1].arguments[0] >= 5 for each in w.launches)),
    "two launches of three": (RELAUNCHED, lambda w: len(w.launches) > 1 and 9 in values(w) and 3 in values(w, len(w.launches) - 1)),
}  # fmt: skip
SHRINKING = {name: partial(shrunk, *story) for name, story in SHRUNK.items()}
