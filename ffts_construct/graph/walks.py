"""Walks over a graph given as lists of successors. None recurses: chains are 65,535 long."""

from collections.abc import Iterable, Mapping, Sequence

Successors = Mapping[int, Sequence[int]]


def reachable(successors: Successors, starts: Iterable[int]) -> set[int]:
    """The starts, and all that a path leads to from them."""
    seen = set(starts)
    stack = list(seen)
    while stack:
        for target in successors.get(stack.pop(), ()):
            if target not in seen:
                seen.add(target)
                stack.append(target)
    return seen


def reverse(successors: Successors) -> dict[int, list[int]]:
    predecessors: dict[int, list[int]] = {}
    for id, targets in successors.items():
        for target in targets:
            predecessors.setdefault(target, []).append(id)
    return predecessors


def depth_first_order(successors: Successors, starts: Iterable[int]) -> list[int]:
    """Reverse postorder: every edge points forward, but for those that close a cycle."""
    seen: set[int] = set()
    finished: list[int] = []
    stack = [(-1, iter(starts))]
    while stack:
        id, targets = stack[-1]
        for target in targets:
            if target not in seen:
                seen.add(target)
                stack.append((target, iter(successors.get(target, ()))))
                break
        else:
            finished.append(id)
            stack.pop()
    return finished[-2::-1]


def cycles(successors: Successors) -> list[list[int]]:
    """The members of each set of cycles that share a context (Kosaraju's algorithm)."""
    predecessors = reverse(successors)
    found = []
    taken: set[int] = set()
    for root in depth_first_order(successors, successors):
        if root in taken:
            continue
        taken.add(root)
        members = [root]
        for member in members:
            for source in predecessors.get(member, ()):
                if source not in taken:
                    taken.add(source)
                    members.append(source)
        if len(members) > 1 or root in successors.get(root, ()):
            found.append(sorted(members))
    return sorted(found)
