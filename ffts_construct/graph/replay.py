"""A model of the scheduler. It is inferred from the producers' source, without the hardware.

1. The contexts of the ready prefix whose count is 0 start.
2. A context that finishes signals its successors; a switch signals one branch. A context fires
   at the signal that takes its count to 0, and its count reloads from `pred_cnt_init`.
3. An AT_END signals its out-labels, and restarts its AT_START with the slot's next thread. An
   AT_START whose thread is past the last does nothing.
4. A prefetch runs beside the kernel that names it, and holds nothing back.

Every context takes one wave, so the waves show what may run together, and no time.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ffts_construct.codec.buffers import MAX_CONTEXTS, collector_paused
from ffts_construct.codec.record import Record
from ffts_construct.errors import InputError
from ffts_construct.graph import edges
from ffts_construct.graph.check import ready_note
from ffts_construct.graph.probes import Probe, bind
from ffts_construct.graph.structure import Graph
from ffts_construct.graph.walks import reachable, reverse
from ffts_construct.layout.contexts import CONTEXT_BYTES
from ffts_construct.layout.enums import SWITCHES, ContextType
from ffts_construct.task.model import Task, TaskLike, as_task
from ffts_construct.task.phrasing import contexts, plural, spans

MAX_STEPS = 200_000


class Firing(NamedTuple):
    """One run of a context. `thread` is set only in a window, and `branch` only for a switch."""

    id: int
    thread: int | None = None
    branch: int | None = None


@dataclass
class Replay:
    waves: list[list[Firing]] = field(default_factory=list)
    never_ran: dict[int, str] = field(default_factory=dict)
    """The contexts that did not fire, each with the reason."""
    blocked: list[int] = field(default_factory=list)
    """The contexts that would have fired if none had been held."""
    limit_reached: bool = False
    notes: list[str] = field(default_factory=list)


def replay(
    task: TaskLike,
    *,
    ready: int | None = None,
    branches: Mapping[int, Sequence[int]] | None = None,
    hold: Collection[int] = (),
    probes: Sequence[Probe] = (),
    max_steps: int = MAX_STEPS,
) -> Replay:
    """Run the model.

    `branches` gives, for a switch's id, the branch of each visit; the last one repeats. Any other
    switch takes its branches in turn, so that loops end. A context in `hold` never finishes.
    """
    task, notes = as_task(task), []
    if len(task.ids) > MAX_CONTEXTS and task.is_whole:
        task = Task(task.to_bytes()[: MAX_CONTEXTS * CONTEXT_BYTES], sqe=task.sqe)
        notes.append(f"replayed only the first {MAX_CONTEXTS} contexts, all that a task can hold")
    with collector_paused():
        model = _Model(Graph(task, ready), branches or {}, set(hold))
        result = model.run(max_steps)
        if result.blocked:  # the hold is not to blame for what would not have run without it
            unheld = _Model(model.graph, branches or {}, set()).run(max_steps)
            if not unheld.limit_reached:
                result.blocked = [id for id in result.blocked if id not in unheld.never_ran]
                result.never_ran |= unheld.never_ran
    result.notes += notes
    if probes:
        observe = bind(probes)
        for wave in result.waves:
            for id, thread, _ in wave:
                observe(model.graph.contexts[id], id, thread)
    return result


class _Model:
    def __init__(self, graph: Graph, picks: Mapping[int, Sequence[int]], held: set[int]) -> None:
        self.graph = graph
        self.held = held
        self.picks = picks
        self.awaited = {id: count for id, count in graph.counts.items() if count}
        self.fired: Counter[int] = Counter()
        self.branches = {
            id: edges.branches(graph.contexts[id])
            for id in graph.of_type(*SWITCHES)
            if isinstance(graph.contexts[id], Record)
        }
        self.slots = {
            id: graph.threads.get(id, range(0)) for id in graph.of_type(ContextType.AT_START)
        }
        self.idle_slots: set[int] = set()
        self._validate()

    def _validate(self) -> None:
        for id in self.held - self.graph.contexts.keys():
            raise InputError(f"cannot hold context {id}: the task does not have it", value=id)
        for id, picks in self.picks.items():
            if id not in self.branches:
                switches = f"they are {spans(self.branches)}" if self.branches else "it has none"
                raise InputError(f"context {id} is not one of the task's switches: {switches}")
            if not picks or not all(0 <= pick < len(self.branches[id]) for pick in picks):
                raise InputError(f"switch {id} has branches 0..{len(self.branches[id]) - 1}")

    def run(self, max_steps: int) -> Replay:
        result = Replay()
        due: list[tuple[int, int | None]] = [(id, None) for id in self.graph.starts]
        steps = 0
        while due:
            if steps >= max_steps:
                result.limit_reached = True
                break
            now, due = sorted(due, key=lambda each: each[0]), []
            wave: list[Firing] = []
            for id, thread in now:
                if steps + len(wave) >= max_steps:
                    due.append((id, thread))
                else:
                    self._fire(id, thread, wave, due)
            steps += len(wave)
            if wave:
                result.waves.append(wave)
        self._account(result, max_steps)
        return result

    def _fire(
        self, id: int, thread: int | None, wave: list[Firing], due: list[tuple[int, int | None]]
    ) -> None:
        graph, visit, branch = self.graph, self.fired[id], None
        targets = graph.successors[id]
        if id in self.slots:
            threads = self.slots[id]
            # A restart carries its thread; a signal from outside begins the window anew.
            index = threads.index(thread) + 1 if thread is not None and thread in threads else 0
            if index >= len(threads):
                self.idle_slots.add(id)
                return
            thread = threads[index]
        elif sides := self.branches.get(id):
            picks = self.picks.get(id) or range(len(sides))
            branch = picks[min(visit, len(picks) - 1)]
            targets = sides[branch]
        self.fired[id] += 1
        wave.append(Firing(id, thread, branch))
        for prefetch in graph.prefetched_by.get(id, ()):
            if graph.types.get(prefetch) == ContextType.FLUSH_DATA:
                self.fired[prefetch] += 1
                wave.append(Firing(prefetch, thread))
        if id in self.held:
            return
        for target in targets:
            if (awaited := self.awaited.get(target)) == 1:
                self.awaited[target] = graph.counts[target] or 0
                due.append((target, None if target in graph.out_labels else thread))
            elif awaited:
                self.awaited[target] = awaited - 1

    def _account(self, result: Replay, max_steps: int) -> None:
        graph = self.graph
        idle = [id for id in graph.contexts if id not in self.fired]
        if idle:
            predecessors = reverse(graph.forward)
            behind = reachable(graph.forward, self.held & self.fired.keys())
            result.blocked = [id for id in idle if id in behind]
            result.never_ran = {id: self._why(id, predecessors.get(id, []), result) for id in idle}
        if graph.ready_assumed:
            result.notes.append(ready_note(graph))
        if chosen := [id for id in self.branches if id in self.fired and id not in self.picks]:
            result.notes.append(
                f"{contexts(chosen)} took branch 0 first and the next on each later visit; "
                "--branch ID=N picks others"
            )
        if not graph.edges_known:
            why = graph.why_edges_unknown()
            result.notes.append(f"signals from unknown contexts never come ({why})")
        if result.limit_reached:
            result.notes.append(f"stopped at the limit of {plural(max_steps, 'step')}")

    def _why(self, id: int, predecessors: list[int], result: Replay) -> str:
        count = self.graph.counts[id]
        if count is None:
            return "the dump lacks its count"
        if id in self.idle_slots:
            return "its window slot has no thread"
        if count == 0:
            return "count 0, but outside the ready prefix"
        if self.graph.types[id] == ContextType.FLUSH_DATA and not predecessors:
            return "no kernel that ran names this prefetch"
        got = f"got {count - self.awaited[id]} of {plural(count, 'signal')}"
        groups = {
            "held": [p for p in predecessors if p in self.held and p in self.fired],
            "never ran": [p for p in predecessors if p not in self.fired],
            "took another branch": [
                p for p in predecessors if p in self.branches and p in self.fired
            ],
        }
        causes = [f"{spans(ids)} {what}" for what, ids in groups.items() if ids]
        if result.limit_reached:
            causes.append("the step limit was reached")
        elif count > len(predecessors) and id not in self.graph.out_labels:
            seen = "predecessor" if self.graph.edges_known else "known predecessor"
            causes.append(f"it has {plural(len(predecessors), seen)}")
        return f"{got}: {'; '.join(causes)}" if causes else got
