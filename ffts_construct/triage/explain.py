"""From logs to what failed: each failure, joined to its contexts and its kernel's arguments."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import Any, Literal

import msgspec

from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.errors import InputError
from ffts_construct.graph.check import check
from ffts_construct.graph.diff import Difference, diff
from ffts_construct.graph.rules.base import Finding
from ffts_construct.graph.structure import Graph
from ffts_construct.graph.walks import reachable
from ffts_construct.sources.files import StrPath
from ffts_construct.sources.logs.prefix import host_directory
from ffts_construct.sources.read import read
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Task
from ffts_construct.triage import advice
from ffts_construct.triage.arguments import Arguments, key_in_name, name_tiling, rebuild
from ffts_construct.triage.description import Description, load_description
from ffts_construct.triage.kernel_json import KernelJson, json_files_beside, load_kernel_json

_CODE_SPAN = 1 << 32  # a faulting PC further from the start than this is not in the kernel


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
    group: int = 0
    """Like failures share a number. Group 0 is the one to read first."""
    context: AnyContext | None = None
    context_side: Literal["host", "device"] | None = None
    tiling_key: int | None = None
    start_pc: Address = msgspec.field(default_factory=Address)
    arguments_address: Address = msgspec.field(default_factory=Address)
    fault_offset: int | None = None
    arguments: Arguments | None = None
    blocks: list[int] | None = None
    """The contexts behind a stuck one."""
    blocks_are_all: bool = False
    changed: list[Difference] | None = None
    """From the launch (a) to the device's copy (b); None unless the log has both."""
    errors: list[Finding] = []
    next_steps: list[str] = []


@dataclass
class Diagnosis:
    explanations: list[Explanation] = field(default_factory=list)
    """Earliest first, group by group. Over several processes, timeouts do not come first."""
    task_count: int = 0
    """How many tasks the logs have, failed or not."""
    warnings: list[str] = field(default_factory=list)


def explain(
    *paths: StrPath,
    descriptions: Iterable[StrPath] = (),
    kernel_json: Iterable[StrPath] = (),
    **options: Any,
) -> Diagnosis:
    """Explain every failure in the logs. `options` are those of `read`."""
    kernels = Kernels(paths, descriptions, kernel_json)
    options["failed"] = True
    reading = read(*paths, **options)
    of_tasks: list[str] = []

    def tasks() -> Iterator[Task]:
        for task in reading:
            of_tasks.extend(task.warnings)
            yield task

    explanations = explain_failures(reading.failures, tasks(), kernels)
    warnings = [*reading.warnings, *of_tasks, *kernels.warnings]
    return Diagnosis(explanations, reading.task_count, warnings)


class Kernels:
    """What the user's files say of kernels. One that cannot be read is a warning."""

    def __init__(
        self,
        paths: Sequence[StrPath],
        descriptions: Iterable[StrPath],
        json_files: Iterable[StrPath],
    ) -> None:
        self.warnings: list[str] = []
        self._paths = paths
        self._descriptions = self._load(load_description, descriptions)
        self._given = self._load(load_kernel_json, json_files)
        self.json = cache(self._json)

    def _load(self, load: Any, paths: Iterable[StrPath]) -> list[Any]:
        loaded = []
        for path in paths:
            try:
                loaded.append(load(path))
            except InputError as error:
                self.warnings.append(str(error))
        return loaded

    @cached_property
    def _beside(self) -> list[Path]:
        return list(json_files_beside(self._paths))

    def description(self, name: str | None) -> Description | None:
        found: Description | None = next((d for d in self._descriptions if d.describes(name)), None)
        if self._descriptions and not found:
            self._warn(f"no kernel description given is for {name or 'a kernel without a name'}")
        return found

    def _json(self, name: str | None) -> KernelJson | None:
        given: list[KernelJson] = [
            j for j in self._given if not name or name.startswith(j.kernel_name)
        ]
        if self._given and not given:
            self._warn(f"no kernel JSON given is for {name}")
        beside = (path for path in self._beside if name and name.startswith(path.stem))
        found = given or self._load(
            load_kernel_json, sorted(beside, key=lambda p: -len(p.stem))[:1]
        )
        return found[0] if found else None

    def _warn(self, warning: str) -> None:
        self.warnings += [warning] * (warning not in self.warnings)


def explain_failures(
    failures: list[Failure], tasks: Iterable[Task], kernels: Kernels
) -> list[Explanation]:
    explanations = []
    for own_failures, own_tasks in _by_process(failures, tasks):
        dumps = {
            numbers: _Dumps([own_tasks[n] for n in numbers if n in own_tasks])
            for numbers in {tuple(failure.tasks) for failure in own_failures}
        }
        explanations += [_explain(f, dumps[tuple(f.tasks)], kernels) for f in own_failures]
    return _ordered(explanations)


def _by_process(
    failures: list[Failure], tasks: Iterable[Task]
) -> Iterator[tuple[list[Failure], dict[int, Task]]]:
    """A reading adds a process's failures to the list, and then gives its tasks. So when the list
    grows, the failures before are complete, and thousands of ranks' tasks need not be held."""
    held: dict[int, Task] = {}
    start = end = 0
    for task in tasks:
        if len(failures) > end:
            yield failures[start:end], held
            held, start, end = {}, end, len(failures)
        held[task.number] = task
    yield failures[start:], held


class _Dumps:
    """The tasks of one failure, and what is worked out from them once for all its contexts."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = sorted(tasks, key=lambda task: task.origin.side != "device")
        self.fullest = max(reversed(self.tasks), key=lambda task: len(task.ids), default=None)
        self.errors = check(self.fullest).errors if self.fullest and self.fullest.ids else []
        self.changed = None
        sides = {task.origin.side: task for task in self.tasks if task.ids}
        if len(sides) == 2 and set(sides["host"].ids) & set(sides["device"].ids):
            differences = diff(sides["host"], sides["device"]).differences
            self.changed = [each for each in differences if each.context is not None]

    @cached_property
    def graph(self) -> Graph | None:
        return Graph(self.fullest) if self.fullest else None


def _explain(failure: Failure, dumps: _Dumps, kernels: Kernels) -> Explanation:
    result = Explanation(failure=failure, errors=dumps.errors, changed=dumps.changed)
    id = failure.context_id
    for task in dumps.tasks:
        if (found := task.failing_context(failure)) in task.contexts and found is not None:
            result.context, result.context_side = task.contexts[found], task.origin.side
            break
    if failure.kind == "kernel":
        _add_kernel(result, kernels)
    if (
        failure.kind == "hang"
        and id is not None
        and (graph := dumps.graph)
        and id in graph.contexts
    ):
        result.blocks = sorted(reachable(graph.forward, [id]) - {id})
        result.blocks_are_all = graph.edges_known
    result.next_steps = advice.next_steps(
        failure,
        has_context=result.context is not None or (id is None and any(t.ids for t in dumps.tasks)),
        has_whole_task=bool(dumps.fullest and dumps.fullest.is_whole),
    )
    return result


def _add_kernel(result: Explanation, kernels: Kernels) -> None:
    failure = result.failure
    pc, arguments = _kernel_addresses(result.context, failure) if result.context else (None, None)
    result.start_pc = Address(failure.start_pc, pc)
    result.arguments_address = Address(failure.arguments_address, arguments)
    start, fault = result.start_pc.value, failure.fault_pc
    if start is not None and fault is not None and 0 <= fault - start < _CODE_SPAN:
        result.fault_offset = fault - start
    key = failure.tiling_key
    result.tiling_key = key = key_in_name(failure.kernel_name) if key is None else key
    if failure.arguments or failure.tiling_data:
        description = kernels.description(failure.kernel_name)
        block = rebuild(
            failure, result.arguments_address.value, kernels.json(failure.kernel_name), description
        )
        if block and block.tiling and description:
            name_tiling(block.tiling, key, description, block.notes)
        result.arguments = block


def _kernel_addresses(context: AnyContext, failure: Failure) -> tuple[int | None, int | None]:
    """The start PC and argument address of the side and thread that failed."""
    if context.layout.name not in ("AicAiv", "MixAicAiv"):
        return None, None
    thread = failure.thread_id or 0
    is_sliced = known(context, "atm") and known(context, "thread_dim") is not None
    which = "non_tail" if is_sliced and thread != context.thread_dim - 1 else "tail"
    side, pointer = "", "task_param_ptr_base"
    if context.layout.name == "MixAicAiv":
        is_vector = failure.core_kind == "vector" or (
            failure.core_kind is None
            and failure.start_pc == known(context, f"{which}_aiv_task_start_pc")
        )
        if failure.core_kind is None and failure.start_pc is None:
            return None, known(context, "aic_task_param_ptr")
        side = "aiv_" if is_vector else "aic_"
        pointer = f"{side}task_param_ptr"
    arguments, step = known(context, pointer), known(context, f"{side}task_param_ptr_offset")
    if is_sliced and arguments is not None:
        arguments = None if step is None else arguments + thread * step
    return known(context, f"{which}_{side}task_start_pc"), arguments


def process_of(failure: Failure) -> tuple[object, ...]:
    """Pids repeat from host to host. Without one, each file is taken for a process."""
    source = PurePath(failure.source or "")
    where = source if failure.pid is None else host_directory(source.parent)
    return where, failure.label, failure.pid


def _ordered(explanations: list[Explanation]) -> list[Explanation]:
    """A failure without a time keeps its place in the input, behind those with one."""
    groups: dict[object, list[Explanation]] = {}
    for each in sorted(explanations, key=lambda each: each.failure.time or "~"):
        f = each.failure
        error = None if f.kind == "hang" else f.error
        groups.setdefault((f.kind, error, f.kernel_name, f.reason, f.collective), []).append(each)
    ordered = list(groups.values())
    if len({process_of(each.failure) for each in explanations}) > 1:
        # The other ranks time out waiting for the one that failed, whatever the clocks say.
        for first in [group for group in ordered if group[0].failure.kind != "hang"][:1]:
            ordered.sort(key=lambda group: group is not first)
    for number, group in enumerate(ordered):
        for each in group:
            each.group = number
    return [each for group in ordered for each in group]
