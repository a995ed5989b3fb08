"""Says what the workloads that a producer declined have in common."""

from collections.abc import Iterator

from ffts_construct.fuzzing import streams
from ffts_construct.fuzzing.operations import KINDS
from ffts_construct.fuzzing.workload import Workload

Traits = dict[str, int]
"""How much a workload has of each thing that a producer may not support."""

_SIZES = {
    "length": ("a copy of over {} bytes", "--max-length {}"),
    "streams": ("a stream count above {}", "--max-streams {}"),
    "operations": ("an operation count above {}", "--max-operations {}"),
}


def traits_of(workload: Workload) -> Traits:
    tasks = workload.launches
    operations = [operation for task in tasks for operation in task.operations]
    return dict.fromkeys({operation.kind for operation in operations}, 1) | {
        "edges": max(len(task.edges) for task in tasks),
        "launches": len(workload.later),
        "length": max(
            (each.arguments[2] for each in operations if each.kind in ("copy", "reduce")), default=0
        ),
        "streams": max(streams.count(task.steps) for task in tasks),
        "operations": max(len(task.operations) for task in tasks),
    }


def hints(accepted: list[Traits], declined: list[Traits]) -> Iterator[str]:
    """Hints, each naming something that no accepted workload has."""
    if not accepted:
        yield (
            "not even one operation alone was accepted: see whether the driver knows its line, "
            "or name others with --operations"
        )
        return
    most = {name: max(each.get(name, 0) for each in accepted) for name in (*KINDS, *accepted[0])}
    left = declined
    for what, names, option in _causes(most):
        others = [each for each in left if all(each.get(name, 0) <= most[name] for name in names)]
        if count := len(left) - len(others):
            more = "" if left is declined else " more"
            yield f"{count}{more} of the declined have {what}: try {option}"
        left = others if count else left
    if left is declined:
        yield "the declined have nothing in common that an option leaves out"


def _causes(most: Traits) -> Iterator[tuple[str, list[str], str]]:
    """What is never accepted: in words, by its traits, and as the option that leaves it out."""
    if not most["edges"]:
        yield "edges", ["edges"], "--shape list, or --shape streams"
    known = ",".join(name for name in KINDS if most[name])
    yield (
        f"an operation other than {known}",
        [n for n in KINDS if not most[n]],
        f"--operations {known}",
    )
    if not most["launches"]:
        yield "several launches", ["launches"], "--launches 1"
    for name, (what, option) in _SIZES.items():
        yield what.format(most[name]), [name], option.format(most[name])
