from typing import Any

import click

from ffts_construct.cli.output import format_option, open_output, output_option
from ffts_construct.layout.table import CONTEXT_LAYOUTS, LAYOUTS, find_layout
from ffts_construct.views import fields as view
from ffts_construct.views.jsonl import line


def _byte(_: Any, __: Any, text: str | None) -> int | None:
    try:
        return None if text is None else int(text, 16 if text.lower().startswith("0x") else 10)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a number such as 16 or 0x10") from None


@click.command()
@click.argument("type", required=False)
@click.option(
    "--offset", metavar="BYTE", callback=_byte, help="Only the fields in this byte: 76 or 0x4c."
)
@format_option("text", "jsonl")
@output_option
def layout(type: str | None, offset: int | None, format: str, output: str | None) -> None:
    """Show where the fields of a type lie, and what they mean.

    A position of 3.7 is byte 3, bit 7. With no TYPE it lists the layouts.

    \b
    Example:
      ffts layout SDMA --offset 0x4c
    """
    layouts = (
        [find_layout(type)]
        if type
        else [*(LAYOUTS if offset is None else CONTEXT_LAYOUTS).values()]
    )
    if offset is not None and not 0 <= offset < layouts[0].size:
        raise click.BadParameter(
            f"{offset} is outside 0..{layouts[0].size - 1}", param_hint="--offset"
        )
    chosen = {each: each.fields.values() if offset is None else each.at(offset) for each in layouts}
    with open_output(output) as out:
        if format == "jsonl":
            out.chunks(
                line(view.field_object(field)) for fields in chosen.values() for field in fields
            )
        elif type is None and offset is None:
            out.lines([*view.overview(), "", "ffts layout TYPE shows the fields of one."])
        else:
            out.lines(
                text for each, fields in chosen.items() for text in view.field_table(each, fields)
            )
