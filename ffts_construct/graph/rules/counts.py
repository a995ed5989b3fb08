"""Rules on counts and edges together: what fires early, and what never does."""

from collections import Counter
from collections.abc import Iterator

from ffts_construct.codec.partial import known
from ffts_construct.graph.rules.base import Fault, Severity, rule
from ffts_construct.graph.structure import Graph
from ffts_construct.graph.walks import cycles
from ffts_construct.layout.enums import DATA, SWITCHES, ContextType
from ffts_construct.layout.table import MAX_PREDECESSORS
from ffts_construct.task.phrasing import plural


def _counter(graph: Graph, id: int) -> str:
    return "cnt_init" if graph.types[id] in DATA else "pred_cnt_init"


def _count_fault(graph: Graph, id: int) -> Fault:
    field, count, degree = _counter(graph, id), graph.counts[id], graph.in_degree[id]
    at_least = "" if graph.edges_known else "at least "
    text = f"{field} is {count}, but it has {at_least}{plural(degree, 'predecessor')}"
    return Fault(text, field, degree, count, [id], stops=[id])


def _starved(graph: Graph, id: int) -> bool:
    """Whether a context's count is above its in-degree, and is not meant to be."""
    degree = graph.in_degree[id]
    is_prefetch = graph.types[id] == ContextType.FLUSH_DATA and not degree
    return (graph.counts[id] or 0) > degree and not is_prefetch and id not in graph.out_labels


def _is_idle(graph: Graph, id: int) -> bool:
    """Whether it is one of the roots that producers leave outside the prefix on purpose."""
    code = graph.types[id]
    return code == ContextType.INVALIDATE_DATA or (
        code == ContextType.LABEL and not graph.successors[id]
    )


@rule("cycle", "error", "each waits for another, so none would fire", plain_only=True)
def cycle(graph: Graph) -> Iterator[Fault]:
    """Contexts signal each other in a ring, or one signals itself. A loop through a switch or
    through an AT_END's start slot is not a cycle."""
    for members in graph.cycles:
        text = "it is its own successor" if len(members) == 1 else "they form a cycle"
        yield Fault(
            text, "successor_list", "no cycle", f"a cycle of {len(members)}", members, stops=members
        )


@rule(
    "count-above-in-degree",
    "error",
    "it would never fire",
    needs_all_edges=True,
    plain_only=True,
)
def count_above_in_degree(graph: Graph) -> Iterator[Fault]:
    """A context waits for more signals than it has predecessors. Prefetches and the out-label of
    a window are exempt. A dynamic-shape template has such counts until it is patched."""
    for id in sorted(graph.never_fire):
        if _starved(graph, id):
            fault = _count_fault(graph, id)
            if not graph.plain:
                fault.text += " (harmless in a dynamic-shape template)"
            yield fault


@rule(
    "count-below-in-degree",
    "error",
    "it would fire before all its predecessors finish, or more than once",
    plain_only=True,
)
def count_below_in_degree(graph: Graph) -> Iterator[Fault]:
    """A context waits for fewer signals than it has predecessors. An AT_START, and a LABEL with
    count 1 downstream of a switch, are exempt: any one signal is meant to fire them."""
    closing: Counter[int] = Counter()  # edges that the cycle rule has blamed already
    for members in map(set, graph.cycles):
        closing.update(t for id in members for t in graph.successors[id] if t in members)
    for id, count in graph.counts.items():
        degree = graph.in_degree.get(id, 0)
        if count == degree or count is None:
            continue
        if count >= degree - closing[id] or degree > MAX_PREDECESSORS:
            continue
        if graph.types[id] is not None and not graph.is_merge(id) and id not in graph.out_labels:
            yield _count_fault(graph, id)


@rule(
    "in-degree-overflow",
    "error",
    "the 8-bit count wraps, so it would fire early or never",
    plain_only=True,
)
def in_degree_overflow(graph: Graph) -> Iterator[Fault]:
    """A context has more than 255 predecessors. Route them through labels."""
    for id, degree in graph.in_degree.items():
        if degree > MAX_PREDECESSORS and id in graph.counts and not graph.is_merge(id):
            field, count = _counter(graph, id), graph.counts[id]
            text = (
                f"{degree} predecessors, but {field} is {count} and cannot pass {MAX_PREDECESSORS}"
            )
            yield Fault(text, field, f"at most {MAX_PREDECESSORS}", degree, [id], stops=[id])


@rule("no-start", "error", "nothing would run")
def no_start(graph: Graph) -> Iterator[Fault]:
    """No context in the ready prefix has count 0."""
    prefix = range(min(max(graph.ready, graph.ready_assumed), graph.total or 0))
    if graph.starts or not prefix or any(graph.counts.get(id) is None for id in prefix):
        return
    in_cycles = {id for members in graph.cycles for id in members}
    is_blamed = any(id in in_cycles or _starved(graph, id) for id in prefix)
    if is_blamed and graph.plain and graph.edges_known:  # another error has the cause
        return
    text = "no context of the ready prefix has count 0"
    yield Fault(text, _counter(graph, 0), 0, graph.counts[0], [*prefix], stops=list(graph.contexts))


@rule("root-outside-ready", "warning", "nothing would start it")
def root_outside_ready(graph: Graph) -> Iterator[Fault]:
    """A context outside the ready prefix has count 0. It is `info` for an INVALIDATE_DATA with no
    consumer and for a LABEL with no successor. HCCL's older constructor does this when a stream
    opens with a record."""
    if not graph.starts or (graph.ready_assumed and graph.counts.get(graph.ready) is None):
        return  # that nothing starts at all is another rule's finding
    first_inner = min(graph.in_degree, default=len(graph.counts))
    for id, count in graph.counts.items():
        if count != 0 or id < graph.ready or id in graph.in_degree:
            continue
        if graph.ready_assumed and id < first_inner and _starved(graph, graph.ready):
            continue  # the guess stopped short at a count that is an error itself
        field = _counter(graph, id)
        text = f"{field} is 0, but the ready count is {graph.ready}"
        severity: Severity | None = "info" if _is_idle(graph, id) else None
        yield Fault(text, field, f"an id below {graph.ready}", id, [id], severity, stops=[id])


@rule("count-inside-ready", "warning", "whether the count holds it back is unknown")
def count_inside_ready(graph: Graph) -> Iterator[Fault]:
    """A context in the ready prefix has a count. Switches are exempt. It is harmless where GE
    embeds an HCCL operator, which the bytes do not show."""
    waiting = [
        id
        for id, count in graph.counts.items()
        if count
        and id < graph.ready
        and graph.types[id] not in SWITCHES
        and not (graph.edges_known and _starved(graph, id))
    ]
    if waiting and graph.starts and graph.ready <= (graph.total or graph.ready):
        field, count = _counter(graph, waiting[0]), graph.counts[waiting[0]]
        text = (
            f"{field} is not 0 inside the ready prefix of {graph.ready} "
            "(harmless for an HCCL operator that GE embeds)"
        )
        yield Fault(text, field, 0, count, waiting)


@rule("unreachable", "warning", "it would never run", needs_all_edges=True)
def unreachable(graph: Graph) -> Iterator[Fault]:
    """Nothing that runs leads to these contexts, and no other rule says why: a loop with no way
    in, or a prefetch that no kernel names."""
    if not (stuck := graph.never_fire):
        return
    among = {id: [t for t in graph.forward[id] if t in stuck] for id in sorted(stuck)}
    for members in cycles(among):
        text = "the loop has no way in"
        yield Fault(text, "successor_list", "an entry", "none", members, stops=members)
    signalled = {target for targets in among.values() for target in targets}
    for id in sorted(stuck - signalled):
        is_prefetch = graph.types[id] == ContextType.FLUSH_DATA
        text = "no kernel names this prefetch" if is_prefetch else "no path leads to it"
        yield Fault(text, _counter(graph, id), "a path from the prefix", "none", [id], stops=[id])


@rule("out-label-count", "warning", "the window's successors would start early or never")
def out_label_count(graph: Graph) -> Iterator[Fault]:
    """The out-label of a window does not count its threads. A dynamic-shape template has a
    placeholder there."""
    threads: dict[int, int] = {}
    for restarts, outs in graph.window_ends.values():
        for start in restarts:
            if graph.types.get(start) == ContextType.AT_START:
                threads |= dict.fromkeys(outs, known(graph.contexts[start], "thread_dim"))
    for label, wanted in threads.items():
        count = graph.counts.get(label)
        if (
            graph.types.get(label) == ContextType.LABEL
            and None not in (count, wanted)
            and count != wanted
        ):
            text = (
                f"pred_cnt_init is {count}, but the window runs {plural(wanted, 'thread')} "
                "(harmless in a dynamic-shape template)"
            )
            yield Fault(text, "pred_cnt_init", wanted, count, [label], stops=[label])
