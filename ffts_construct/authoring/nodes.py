"""From a builder's graph to a numbered task: order, labels for what overflows, counts."""

from collections import Counter
from itertools import chain

from ffts_construct.authoring.derive import Draft, from_count, natural_counts
from ffts_construct.codec.buffers import MAX_CONTEXTS
from ffts_construct.errors import BuildError
from ffts_construct.graph.walks import cycles
from ffts_construct.layout.enums import ContextType
from ffts_construct.layout.table import MAX_PREDECESSORS, MAX_SUCCESSORS


class Node:
    """A context that has no id yet."""

    __slots__ = ("draft", "id", "is_merge", "lists", "name", "slot", "successors")

    def __init__(self, code: int, name: str) -> None:
        self.draft = Draft.of_type(code)
        self.name = name
        self.id = -1
        self.successors: dict[Node, None] = {}
        self.lists: dict[str, list[Node]] = {}  # branches, window slots and prefetches, by field
        self.is_merge = False
        self.slot: Node | None = None  # the AT_START of its window slot


Edges = dict[Node, list[Node]]


def number(nodes: list[Node]) -> tuple[list[Node], int]:
    """All contexts in id order with their fields derived, and how many of them are roots."""
    _refuse_cycles(nodes)
    edges: Edges = {node: list(node.successors) for node in nodes}
    _split_fan_in(edges)
    _split_fan_out(edges)
    if len(edges) > MAX_CONTEXTS:
        extra = [node.name for node in list(edges)[MAX_CONTEXTS:]]
        raise BuildError(
            f"a task holds {MAX_CONTEXTS} contexts, and this one needs {len(edges)}, "
            f"{len(edges) - len(nodes)} of them labels for overflow; too many: {_some(extra)}",
            extra,
        )
    named = set(chain(*edges.values(), *(ids for node in nodes for ids in node.lists.values())))
    roots = [node for node in edges if node not in named]
    if not roots:
        raise BuildError("nothing starts the task: it has no context without a predecessor")
    order = roots + [node for node in edges if node in named]
    for id, node in enumerate(order):
        node.id = id
    for node in order:
        lists = {"successor_list": edges[node], **node.lists}
        for field, targets in lists.items():
            if field in node.draft.record.layout.fields:
                node.draft.link(field, [target.id for target in targets])
        node.draft.fill_own()
    for node, count in zip(order, natural_counts([n.draft.record for n in order]), strict=True):
        node.draft.fill(from_count(node.draft.record, 1 if node.is_merge else count))
    return order, len(roots)


def _refuse_cycles(nodes: list[Node]) -> None:
    """A switch's branches and a window's restart are not plain successors, so loops pass."""
    index = {node: i for i, node in enumerate(nodes)}
    if all(index[target] > i for node, i in index.items() for target in node.successors):
        return
    outs = {node: node.lists.get("succ_out_label_slot", []) for node in nodes}
    graph = {i: [index[t] for t in chain(node.successors, outs[node])] for node, i in index.items()}
    for members in cycles(graph):
        names = [nodes[i].name for i in members]
        raise BuildError(f"these contexts wait for each other in a cycle: {_some(names)}", names)


def _split_fan_in(edges: Edges) -> None:
    """Routes each full group of 255 predecessors through a label, as GE does."""
    degrees = Counter(chain.from_iterable(edges.values()))
    crowded: dict[Node, list[tuple[Node, int]]] = {
        node: [] for node, n in degrees.items() if n > MAX_PREDECESSORS and not node.is_merge
    }
    for source, targets in edges.items() if crowded else ():
        for slot, target in enumerate(targets):
            if target in crowded:
                crowded[target].append((source, slot))
    for target, sources in crowded.items():
        while len(sources) > MAX_PREDECESSORS:
            label = _label(f"fan-in of {target.name}", target)
            edges[label] = [target]
            for source, slot in sources[:MAX_PREDECESSORS]:
                edges[source][slot] = label
            sources[:] = [*sources[MAX_PREDECESSORS:], (label, 0)]


def _split_fan_out(edges: Edges) -> None:
    """Keeps 25 successors in place and hands the rest to a label in the last slot."""
    kept = MAX_SUCCESSORS - 1
    for source, targets in [each for each in edges.items() if len(each[1]) > MAX_SUCCESSORS]:
        holder, done = source, 0
        while len(targets) - done > MAX_SUCCESSORS:
            label = _label(f"fan-out of {source.name}", source)
            edges[holder] = [*targets[done : done + kept], label]
            holder, done = label, done + kept
        edges[holder] = targets[done:]


def _label(name: str, beside: Node) -> Node:
    label = Node(ContextType.LABEL, name)
    label.draft.record.aten = int(beside.slot is not None)
    return label


def _some(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
