from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import click

from ffts_construct.cli.inputs import Inputs, reads
from ffts_construct.cli.options import id_ranges, split_commas
from ffts_construct.cli.output import format_option, note, open_output, output_option
from ffts_construct.codec.buffers import decode_as, encode
from ffts_construct.codec.record import CLASSES, Record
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
    names = {UNKNOWN if name.upper() == UNKNOWN else TYPE_NAMES[find_type(name)] for name in types}
    layout = find_layout(as_layout) if as_layout else None
    if layout and (format not in ("text", "hex") or layout not in CONTEXT_LAYOUTS.values()):
        raise click.UsageError("--as takes a context type, and is for the text and hex formats")
    if format == "asm" and (ranges or names):
        raise click.UsageError("the text form is of a whole task: drop --id and --type")
    matches = 0

    def selected(task: Task) -> Iterator[tuple[int, Any]]:
        nonlocal matches
        for id, context in task.items():
            if (not ranges or any(id in each for each in ranges)) and (
                not names or context.type_name in names
            ):
                matches += 1
                yield id, _under(layout, context) if layout else context

    items = selected if ranges or names or layout else Task.items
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
            out.binary(
                encode(context for _, context in selected(task)) if ranges or names else whole
            )
        else:
            detail = (
                view.hex_lines
                if format == "hex"
                else view.field_lines
                if verbose or layout
                else None
            )
            may_list = not (everything or detail or ranges or names or inputs.numbers)
            out.lines(_text(inputs, items, detail, may_list))
        if (ranges or names) and not matches:
            raise InputError("no context has those ids and types")


def _under(layout: Layout, context: Any) -> Any:
    return (
        decode_as(CLASSES[layout], context)
        if isinstance(context, Record)
        else context.under(layout)
    )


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
        yield from [""] * bool(count)
        yield from view.heading(task)
        if detail and task.sqe:
            yield from ("SQE", *detail(task.sqe))
        for id, context in items(task) if detail else ():
            assert detail
            yield from (view.one_line(id, context), *detail(context))
        if task.ids and not detail:
            yield from view.summary(items(task))
