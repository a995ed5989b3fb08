"""An outline as DOT, and as a picture by way of Graphviz."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ffts_construct.errors import InputError, require
from ffts_construct.graph.outline import MAX_NODES, Arrow, Mark, Outline
from ffts_construct.graph.schedule import Schedule
from ffts_construct.task.phrasing import plural
from ffts_construct.views.graphs import microseconds
from ffts_construct.views.plain import printable

# Tints of Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
_KINDS = {
    "kernel": ("#f5d58a", ["AicAiv", "MixAicAiv", "AiCpu", "Dsa"]),
    "copy": ("#a8d8f5", ["Sdma"]),
    "notify": ("#e5bcd3", ["Notify", "WriteValue"]),
    "cache": ("#86cfb8", ["Data", "PersistentCache"]),
    "control": ("#faf6b4", ["CondSwitch", "CaseSwitch", "AtStart", "AtEnd"]),
    "label": ("#e8e8e8", ["Label", "Com"]),
}
_KIND_OF = {layout: kind for kind, (_, layouts) in _KINDS.items() for layout in layouts}
_RED, _BLUE, _GREEN, _GREY = "#c43e00", "#0072b2", "#00795a", "#666666"

# Marks and edges differ in line style and in words, not in colour alone.
_MARKS: dict[Mark, dict[str, Any]] = {
    "failed": {"color": _RED, "penwidth": 4},
    "stuck": {"color": _RED, "penwidth": 2.5, "peripheries": 2},
    "finding": {"color": _BLUE, "penwidth": 3},
    "blocked": {"color": _RED, "penwidth": 1.8, "style": "filled,rounded,dashed"},
    "not dumped": {"color": _GREY, "style": "rounded,dotted"},
}
_EDGES: dict[str, dict[str, Any]] = {
    "true": {"color": _GREEN, "fontcolor": _GREEN, "penwidth": 1.8},
    "false": {"color": _RED, "fontcolor": _RED, "style": "dashed", "arrowhead": "empty"},
    "case": {"color": _BLUE, "fontcolor": _BLUE, "arrowhead": "diamond"},
    "loop": {
        "color": "#a04a86",
        "fontcolor": "#a04a86",
        "style": "dashed",
        "arrowhead": "vee",
        "constraint": "false",
    },
    "prefetch": {"color": _GREY, "fontcolor": _GREY, "style": "dotted", "arrowhead": "odot"},
}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "graph": {"nodesep": 0.25, "pad": 0.15, "nslimit": 4},
    "node": {
        "shape": "box",
        "style": "filled,rounded",
        "color": "#444444",
        "fillcolor": "white",
        "margin": "0.14,0.06",
    },
    "edge": {"fontsize": 10, "color": "#444444", "arrowsize": 0.7},
}
_FONT: dict[str, Any] = {"fontname": "Helvetica", "fontsize": 11}
_LINE = 30
_WIDEST_UPRIGHT = 5  # boxes side by side; a wider graph is drawn from left to right


def to_dot(outline: Outline, schedule: Schedule | None = None) -> str:
    critical = set(pairwise(schedule.critical_path)) if schedule else set()
    contradicted = (
        {(each.source, each.target) for each in schedule.contradictions} if schedule else set()
    )
    lines = [
        "digraph task {",
        "  rankdir=LR; ranksep=0.8" if outline.width > _WIDEST_UPRIGHT else "  ranksep=0.35",
        *(f"  {kind} {_attributes(_FONT | style)}" for kind, style in _DEFAULTS.items()),
        *(f"  {id} {_attributes(_box(outline, id, schedule))}" for id in outline.boxes),
    ]
    for arrow in outline.arrows:
        style, ends = _arrow(arrow), (outline.boxes[arrow.source][-1], arrow.target)
        if ends in critical:
            style |= {"penwidth": 3}
        if ends in contradicted:
            style |= {"color": _RED, "fontcolor": _RED, "label": " contradicted by the times"}
        lines.append(f"  {arrow.source} -> {arrow.target} {_attributes(style)}".rstrip())
    return "\n".join([*lines, f"  label=<{_legend(outline, bool(critical))}>", "}\n"])


def render(outline: Outline, format: str, schedule: Schedule | None = None) -> bytes:
    """SVG or PNG. Needs the `graph` extra."""
    if not outline.fits:
        raise InputError(
            f"{len(outline.boxes)} nodes and {len(outline.arrows)} edges are too many to lay out "
            f"(the limit is {MAX_NODES} nodes, fewer if their edges are long); draw a part with "
            "--around ID and --radius N, or write DOT"
        )
    graph = require("pygraphviz", "graph").AGraph(string=to_dot(outline, schedule))
    if format == "png":
        graph.graph_attr["size"] = "120,120"  # inches; a raster has a largest size
    picture: bytes = graph.draw(format=format, prog="dot")
    return picture


def _box(outline: Outline, id: int, schedule: Schedule | None) -> dict[str, Any]:
    ids, contexts, marks = outline.boxes[id], outline.task.contexts, outline.marks.get(id, [])
    style: dict[str, Any] = {"id": f"t{outline.task.number}c{id}"}
    if id not in contexts:
        lines = [str(id)]
    elif len(ids) > 1:
        types = Counter(contexts[each].type_name or "?" for each in ids)
        shape = f"{len(ids)} side by side" if id in outline.parallel else f"chain of {len(ids)}"
        lines = [
            f"{id} ... {ids[-1]}: {shape}",
            *(f"{n} {name}" for name, n in types.most_common(4)),
        ]
        style |= {"shape": "box3d", "style": "filled"}
    else:
        lines = [f"{id}  {contexts[id].type_name or '?'}", *_lines(outline.task.names.get(id, ""))]
        lines += _lines(text) if (text := outline.task.describe(contexts[id])) != "label" else []
    if id in contexts:
        kinds = Counter(_KIND_OF.get(contexts[each].layout.name, "label") for each in ids)
        style["fillcolor"] = _KINDS[kinds.most_common(1)[0][0]][0]
    if schedule and (timing := schedule.timings.get(id)):
        lines += _lines(timing.name)
        times = {"takes": timing.duration, "waited": timing.wait}
        lines += [
            f"{verb} {microseconds(time)}" for verb, time in times.items() if time is not None
        ]
    for mark in reversed(marks):
        style |= _MARKS[mark]
    if marks:
        lines.append(", ".join(marks).upper())
    if id in outline.hidden:
        lines.append(f"+ {plural(outline.hidden[id], 'edge')} not shown")
    return {"label": "\n".join(map(printable, lines)), **style}


def _lines(text: str) -> list[str]:
    """Breaks after a comma, or before an arrow, a "to" or an "at"."""
    if len(text) > 200:
        text = f"{text[:200]}..."
    lines = [""]
    for phrase in re.split(r"(?<=[,:]) | (?=->|to |at )", text):
        if lines[-1] and len(lines[-1]) + len(phrase) >= _LINE:
            lines.append("")
        lines[-1] = f"{lines[-1]} {phrase}".lstrip()
    return [line for line in lines if line]


def _arrow(arrow: Arrow) -> dict[str, Any]:
    if arrow.kind not in _EDGES:
        return {}
    label = f"case {arrow.slot}" if arrow.kind == "case" else arrow.kind
    return {"label": f" {label}", **_EDGES[arrow.kind]}


def _attributes(attributes: dict[str, Any]) -> str:
    pairs = ", ".join(f"{name}={_quote(str(value))}" for name, value in attributes.items())
    return f"[{pairs}]" if pairs else ""


def _quote(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even in a quoted string."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\n"}
    return f'"{text.translate(str.maketrans(escapes))}"'


def _legend(outline: Outline, has_critical_path: bool) -> str:
    """A row for each of colours, marks and edges, with only what the picture has."""
    contexts = outline.task.contexts
    kinds = {_KIND_OF.get(contexts[id].layout.name) for id in outline.boxes if id in contexts}
    marks = {mark for id in outline.boxes for mark in outline.marks.get(id, ())}
    rows = [
        [
            f'<td bgcolor="{colour}">{kind}</td>'
            for kind, (colour, _) in _KINDS.items()
            if kind in kinds
        ],
        list(_mark_cells(marks)),
        ["<td>thick edges: the critical path</td>"] if has_critical_path else [],
    ]
    inner = (
        '<tr><td><table border="0" cellspacing="4" cellpadding="3"><tr>{}</tr></table></td></tr>'
    )
    tables = "".join(inner.format("".join(row)) for row in rows if row)
    return f'<table border="0" cellspacing="0" cellpadding="0"><tr><td> </td></tr>{tables}</table>'


def _mark_cells(marks: set[Mark]) -> Iterator[str]:
    for mark, style in _MARKS.items():
        if mark in marks:
            width, line = round(style.get("penwidth", 1)), style.get("style", "").rpartition(",")[2]
            dashes = f' style="{line}"' if line else ""
            yield f'<td border="{width}" color="{style["color"]}"{dashes}>{mark}</td>'
