"""What a failure's context words add to its error lines."""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from ffts_construct.codec.partial import AnyContext, known
from ffts_construct.graph.check import check
from ffts_construct.graph.diff import Difference, diff
from ffts_construct.graph.replay import replay
from ffts_construct.graph.rules.base import Finding
from ffts_construct.graph.structure import Graph
from ffts_construct.graph.walks import reachable, reverse
from ffts_construct.layout.enums import SWITCHES
from ffts_construct.task import notifies
from ffts_construct.task.failure import Failure
from ffts_construct.task.model import Task


class Dumped(NamedTuple):
    context: AnyContext | None = None
    does: str | None = None
    side: Literal["host", "device"] | None = None
    blocks: list[int] | None = None
    blocks_are_all: bool = False
    preceded_by: str | None = None
    changed: list[Difference] | None = None
    errors: list[Finding] | None = None
    has_words: bool = False


def dumped_by_failure(tasks: Iterable[Task]) -> dict[int, Dumped]:
    """By the id() of each failure. A process's tasks come together, and are let go after their
    last failure, so that those of thousands of ranks need not be held."""
    found: dict[int, Dumped] = {}
    failed = (task for task in tasks if task.failures)
    for _, of_process in groupby(failed, lambda task: task.failures[0].process):
        by_failure: dict[int, tuple[Failure, list[Task]]] = {}
        for task in of_process:
            for failure in task.failures:
                by_failure.setdefault(id(failure), (failure, []))[1].append(task)
        shared: dict[tuple[int, ...], _Dumps] = {}
        for key, (failure, own) in by_failure.items():
            numbers = tuple(task.number for task in own)
            if numbers not in shared:
                shared[numbers] = _Dumps(own)
            found.setdefault(key, shared[numbers].of(failure))
    return found


class _Dumps:
    """The tasks of one failure, and what is worked out from them once for all its contexts."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = sorted(tasks, key=lambda task: task.origin.side != "device")
        self.fullest = max(reversed(self.tasks), key=lambda task: len(task.ids))
        self.errors = check(self.fullest).errors if self.fullest.ids else []
        self.changed = None
        sides = {task.origin.side: task for task in self.tasks if task.ids}
        if len(sides) == 2 and set(sides["host"].ids) & set(sides["device"].ids):
            differences = diff(sides["host"], sides["device"]).differences
            self.changed = [each for each in differences if each.context is not None]

    def of(self, failure: Failure) -> Dumped:
        result = Dumped(changed=self.changed, errors=self.errors, has_words=bool(self.fullest.ids))
        for task in self.tasks:
            if (id := task.failing_context(failure)) is not None and id in task.contexts:
                context = task.contexts[id]
                result = result._replace(
                    context=context, does=task.describe(context), side=task.origin.side
                )
                break
        stuck = failure.context_id
        if failure.kind == "hang" and stuck is not None and stuck in self.graph.contexts:
            behind = reachable(self.graph.forward, [stuck]) - {stuck}
            never = set() if stuck in self.never_run else self.never_run
            return result._replace(
                blocks=sorted(behind - never),
                blocks_are_all=self.graph.edges_known,
                preceded_by=self._record_before(stuck),
            )
        return result

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.fullest)

    @cached_property
    def never_run(self) -> set[int]:
        """Those that no wait is to blame for. Only a whole task without branches can tell."""
        if not self.graph.edges_known or self.graph.of_type(*SWITCHES):
            return set()
        result = replay(self.fullest)
        return set() if result.limit_reached else set(result.never_ran)

    @cached_property
    def predecessors(self) -> dict[int, list[int]]:
        return reverse(self.graph.forward)

    def _record_before(self, wait: int) -> str | None:
        """HCCL's usual step is a record to a peer, and then a wait for that peer."""
        before = [self.graph.contexts[id] for id in self.predecessors.get(wait, ())]
        if len(before) != 1 or before[0].layout.name != "WriteValue":
            return None
        address = known(before[0], "write_address_base")
        return notifies.in_words(address or 0, self.fullest.origin.flat_addresses)


def kernel_addresses(context: AnyContext, failure: Failure) -> tuple[int | None, int | None]:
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
