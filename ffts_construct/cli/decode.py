from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import click

from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.options import id_ranges, split_commas
from ffts_construct.cli.output import format_option, note, open_output, output_option
from ffts_construct.codec.buffers import encode
from ffts_construct.codec.partial import under
from ffts_construct.errors import InputError
from ffts_construct.layout.enums import TYPE_NAMES, UNKNOWN
from ffts_construct.layout.table import CONTEXT_LAYOUTS, Layout, find_layout, find_type
from ffts_construct.task.model import Task
from ffts_construct.views import contexts as view
from ffts_construct.views.jsonl import context_lines

_FEW_TASKS, _FEW_CONTEXTS = 10, 500


@click.command()
@click.option("-v", "--verbose", is_flag=True, help="Every field of each context.")
@format_option("text", "hex", "jsonl", "asm", "bin")
@click.option(
    "--id",
    "ranges",
    metavar="IDS",
    multiple=True,
    callback=id_ranges,
    help="Only these contexts: 3,10-14.",
)
@click.option(
    "--type",
    "types",
    metavar="TYPE",
    multiple=True,
    callback=split_commas,
    help="Only these types.",
)
@click.option("--as", "as_layout", metavar="TYPE", help="Show the fields under this type's layout.")
@click.option("--all", "everything", is_flag=True, help="Every context, even of a large input.")
@output_option
@reads()
def decode(
    inputs: Inputs,
    verbose: bool,
    format: str,
    ranges: list[range],
    types: list[str],
    as_layout: str | None,
    everything: bool,
    output: str | None,
) -> None:
    """Show the contexts in buffers, hex dumps or logs.

    \b
    Example:
      ffts decode examples/logs/hang.log --id 0-5
    """
    layout = find_layout(as_layout) if as_layout else None
    if layout and (format not in ("text", "hex") or layout not in CONTEXT_LAYOUTS.values()):
        raise click.UsageError("--as takes a context type, and is for the text and hex formats")
    items = _Chosen(ranges, {_type_name(name) for name in types}, layout)
    if format == "asm" and items.filters:
        raise click.UsageError("the text form is of a whole task: drop --id and --type")
    with open_output(output) as out:
        if format == "jsonl":
            for task in inputs.tasks():
                out.chunks(context_lines(task, items(task)))
        elif format == "asm":
            from ffts_construct.authoring.disassemble import disassemble

            out.chunks([disassemble(inputs.one_task()).encode()])
        elif format == "bin":
            task = inputs.one_task()
            whole = task.to_bytes()
            out.binary(encode(context for _, context in items(task)) if items.filters else whole)
        else:
            details = {"hex": view.hex_lines, "text": view.field_lines}
            detail = details[format] if format == "hex" or verbose or layout else None
            may_list = not (everything or detail or items.filters or inputs.numbers)
            out.lines(_text(inputs, items, detail, may_list))
        if items.filters and not items.count:
            raise InputError("no context has those ids and types")


@dataclass
class _Chosen:
    """Gives the contexts of a task that the options ask for, and counts them."""

    ranges: list[range]
    types: set[str]
    layout: Layout | None
    count: int = 0

    @property
    def filters(self) -> bool:
        return bool(self.ranges or self.types)

    def __call__(self, task: Task) -> view.Items:
        return self._chosen(task) if self.filters or self.layout else task.items()

    def _chosen(self, task: Task) -> view.Items:
        for id, context in task.items():
            in_range = not self.ranges or any(id in each for each in self.ranges)
            if in_range and (not self.types or context.type_name in self.types):
                self.count += 1
                yield id, under(self.layout, context) if self.layout else context


def _type_name(name: str) -> str:
    return UNKNOWN if name.upper() == UNKNOWN else TYPE_NAMES[find_type(name)]


def _text(
    inputs: Inputs,
    items: Callable[[Task], view.Items],
    detail: Callable[[Any], Iterator[str]] | None,
    may_list: bool,
) -> Iterator[str]:
    tasks = inputs.tasks(usable=lambda task: task.ids or task.ready is not None)
    first = list(islice(tasks, _FEW_TASKS + 1))
    is_large = len(first) > _FEW_TASKS or sum(len(task.ids) for task in first) > _FEW_CONTEXTS
    if may_list and len(first) > 1 and is_large:
        note(["listing the tasks alone; --task N, --failed or --all shows contexts"])
        yield from view.listing(chain(first, tasks))
        return
    for count, task in enumerate(chain(first, tasks)):
        if count:
            yield ""
        yield from view.heading(task)
        if detail and task.sqe:
            yield from ("SQE", *detail(task.sqe))
        if detail:
            for id, context in items(task):
                yield from (view.one_line(task, id, context), *detail(context))
        elif task.ids:
            yield from view.summary(task, items(task))
