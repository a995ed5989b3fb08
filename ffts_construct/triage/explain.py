"""From logs to what failed and why: each failure, with its cause, contexts and arguments."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import msgspec

from ffts_construct.codec.partial import AnyContext
from ffts_construct.errors import FftsError
from ffts_construct.graph.diff import Difference
from ffts_construct.graph.rules.base import Finding
from ffts_construct.sources.discover import Reader
from ffts_construct.sources.files import StrPath
from ffts_construct.sources.hexdump import ByteOrder
from ffts_construct.sources.read import Reading, processes_in, start_reading
from ffts_construct.sources.request import Request
from ffts_construct.sources.selection import Selection
from ffts_construct.sources.sniff import Format
from ffts_construct.task.coverage import Coverage
from ffts_construct.task.display import Displayed
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Task
from ffts_construct.triage import advice
from ffts_construct.triage.arguments import Arguments, key_in_name, name_tiling, rebuild, suspects
from ffts_construct.triage.cause import Cause, cause_of, offset
from ffts_construct.triage.dumped import Dumped, dumped_by_failure, kernel_addresses
from ffts_construct.triage.kernels import Kernels
from ffts_construct.triage.ranks.results import JobVerdict
from ffts_construct.triage.ranks.verdict import judge

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Address(msgspec.Struct):
    """One address as the error lines give it, and as the context does."""

    logged: int | None = None
    in_context: int | None = None

    @property
    def value(self) -> int | None:
        return self.in_context if self.logged is None else self.logged

    @property
    def agrees(self) -> bool | None:
        return None if None in (self.logged, self.in_context) else self.logged == self.in_context


class Explanation(msgspec.Struct, kw_only=True):
    failure: Failure
    cause: Cause = msgspec.field(default_factory=Cause)
    group: int = 0
    """Failures with one signature share a number. Group 0 is the one to read first."""
    context: AnyContext | None = None
    context_does: str | None = None
    context_side: Literal["host", "device"] | None = None
    tiling_key: int | None = None
    start_pc: Address = msgspec.field(default_factory=Address)
    arguments_address: Address = msgspec.field(default_factory=Address)
    fault_offset: int | None = None
    """From the start PC to where the core stopped. `cause` has the offset of the fault."""
    arguments: Arguments | None = None
    suspects: list[str] = []
    """The faults in the arguments that could cause the failure by themselves."""
    blocks: list[int] | None = None
    """The contexts behind a stuck one."""
    blocks_are_all: bool = False
    preceded_by: str | None = None
    """The notify that is recorded just before a stuck wait, whose chip may be the peer."""
    changed: list[Difference] | None = None
    """From the launch (a) to the device's copy (b); None unless the log has both."""
    errors: list[Finding] = []
    next_steps: list[str] = []


@dataclass
class Diagnosis(Displayed):
    explanations: list[Explanation] = field(default_factory=list)
    """Group by group: the guilty rank's first, then the earliest, with waits behind faults."""
    task_count: int = 0
    """How many tasks the logs have, failed or not."""
    warnings: list[str] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    """How much was read, and the errors that no failure accounts for."""
    job: JobVerdict | None = None
    """What `ranks` says, if there are several processes or a heartbeat names another."""
    unread: list[FftsError] = field(default_factory=list)
    """Why each file that was named could not be read at all."""
    unselected: int = 0
    """How many failures have other ids than those asked for."""


def explain(
    *paths: StrPath,
    descriptions: Iterable[StrPath] = (),
    kernel_json: Iterable[StrPath] = (),
    format: Format | None = None,
    byte_order: ByteOrder | None = None,
    numbers: Collection[int] | None = None,
    pid: int | None = None,
    stream_id: int | None = None,
    task_id: int | None = None,
    failed: bool = True,
    executor: "Executor | None" = None,
    progress: Callable[[int, int], object] | None = None,
) -> Diagnosis:
    """Explain every failure in logs, consoles, directories, archives or `-`.

    `descriptions` and `kernel_json` name a kernel's arguments and tiling. The other options are
    those of `read`, except that only failed tasks are ever loaded.
    """
    kernels = Kernels(paths, descriptions, kernel_json)
    chosen = None if numbers is None else frozenset(numbers)
    selection = Selection(chosen, pid, stream_id, task_id, failed=True)
    request = Request(Reader(format, only_logs=True), selection, byte_order)
    reading = start_reading(paths, request, executor, progress)
    of_tasks: list[str] = []

    def tasks() -> Iterator[Task]:
        for task in reading:
            of_tasks.extend(task.warnings)
            yield task

    diagnosis = diagnose(reading, tasks(), kernels)
    diagnosis.warnings = [*reading.warnings, *of_tasks, *kernels.warnings]
    return diagnosis


def diagnose(reading: Reading, tasks: Iterable[Task], kernels: Kernels) -> Diagnosis:
    """`tasks` are those of the reading, which is at its end once they are."""
    dumped = dumped_by_failure(tasks)
    processes = processes_in(reading)
    job = judge(processes)
    explanations = [
        _explain(failure, dumped.get(id(failure), Dumped()), kernels, reading.coverage)
        for failure in reading.failures
    ]
    has_others = len(job.ranks) > 1 or any(each.heartbeats for each in processes)
    return Diagnosis(
        explanations=_ordered(explanations, job if has_others else None),
        task_count=reading.task_count,
        coverage=reading.coverage,
        job=job if has_others else None,
        unread=reading.unread,
        unselected=sum(len(each.failures) for each in processes) - len(explanations),
    )


def _explain(failure: Failure, dumped: Dumped, kernels: Kernels, coverage: Coverage) -> Explanation:
    result = Explanation(
        failure=failure,
        cause=cause_of(failure),
        context=dumped.context,
        context_does=dumped.does,
        context_side=dumped.side,
        blocks=dumped.blocks,
        blocks_are_all=dumped.blocks_are_all,
        preceded_by=dumped.preceded_by,
        changed=dumped.changed,
        errors=dumped.errors or [],
    )
    if failure.kind == "kernel":
        _add_kernel(result, kernels)
    result.next_steps = advice.next_steps(
        failure,
        result.cause.name,
        has_context=result.context is not None or (failure.context_id is None and dumped.has_words),
        has_traceback=coverage.has_traceback,
    )
    return result


def _add_kernel(result: Explanation, kernels: Kernels) -> None:
    failure = result.failure
    pc, arguments = kernel_addresses(result.context, failure) if result.context else (None, None)
    result.start_pc = Address(failure.start_pc, pc)
    result.arguments_address = Address(failure.arguments_address, arguments)
    result.fault_offset = offset(result.start_pc.value, failure.fault_pc)
    result.suspects = suspects(failure)
    key = failure.tiling_key
    result.tiling_key = key = key_in_name(failure) if key is None else key
    if failure.arguments or failure.tiling_data:
        description = kernels.description(failure.kernel_name)
        block = rebuild(
            failure, result.arguments_address.value, kernels.json(failure.kernel_name), description
        )
        if block and block.tiling and description:
            name_tiling(block.tiling, key, description, block.notes)
        result.arguments = block


def _ordered(explanations: list[Explanation], job: JobVerdict | None) -> list[Explanation]:
    """Within a process, by time. Over several, the others wait for the rank that failed, whatever
    the clocks say. A failure without a time keeps its place, behind those with one."""
    named = job.findings[0].suspects if job and job.findings else []
    guilty = {id(failure) for rank in named for failure in rank.failures}

    def precedence(each: Explanation) -> tuple[bool, int, str]:
        lateness = {"wait": 2, "peer": 1}.get(each.cause.name or "", 0)
        lateness = 2 if each.failure.kind == "hang" else lateness
        return id(each.failure) not in guilty, lateness if job else 0, each.failure.time or "~"

    groups: dict[str, list[Explanation]] = {}
    for each in sorted(explanations, key=precedence):
        groups.setdefault(each.cause.signature, []).append(each)
    for number, group in enumerate(groups.values()):
        for each in group:
            each.group = number
    return [each for group in groups.values() for each in group]
