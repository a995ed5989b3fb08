"""What users may rely on. Add lines to the lists of names; never change or drop one."""

import inspect
from enum import Enum

from support import DATA, EXAMPLES, buffer, ffts

import ffts_construct
from ffts_construct import cli, layout, load_workload, read, strategies

STORED = DATA / "stored" / "1"


def parameters(thing):
    """Names, order and kinds. Annotations are no promise."""
    if not inspect.isfunction(thing):
        return ""
    signature = inspect.signature(thing)
    bare = (
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
        for p in signature.parameters.values()
        if not p.name.startswith("_")
    )
    return str(inspect.Signature(list(bare))).replace("=Ellipsis", "=...")


def public_names():
    for module, names in (
        (ffts_construct, dir(ffts_construct)),
        (layout, layout.__all__),
        (strategies, strategies.__all__),
    ):
        for name in names:
            thing = getattr(module, name)
            yield f"{module.__name__}.{name}{parameters(thing)}"
    for name in dir(ffts_construct):
        cls = getattr(ffts_construct, name)
        if inspect.isclass(cls) and not issubclass(cls, ffts_construct.Fields | Enum):
            members = dict.fromkeys(inspect.get_annotations(cls)) | dict(vars(cls))
            for member, thing in members.items():
                if not member.startswith("_"):
                    yield f"{name}.{member}{parameters(thing)}"
    for name in cli.COMMANDS:
        for option in cli.ffts.get_command(None, name).params:
            yield f"ffts {name} {' '.join(option.opts + option.secondary_opts)}"


def test_the_public_names_and_options():
    assert sorted(public_names()) == (DATA / "public-names.txt").read_text().splitlines()


def test_stored_json_lines_and_text_open_whole():
    for name in ("every-type.jsonl", "every-type.ffts"):
        [task] = read(STORED / name)
        assert task.to_bytes() == (STORED / "every-type.bin").read_bytes()
    [task] = read(STORED / "auto-window.ffts")
    assert task.to_bytes() == buffer("auto-window")
    partial = STORED / "partial.jsonl"
    assert ffts("decode", partial, "--format", "jsonl").data == partial.read_bytes()


def test_a_stored_reproducer_replays(producer):
    assert load_workload(STORED / "reproducer").most_successors == 27
    assert ffts("fuzz", "--replay", STORED / "reproducer", "--", producer, "successors").status == 1


def test_a_stored_reproducer_of_format_2_replays(compile_c):
    saved, streams = DATA / "stored" / "2" / "reproducer", compile_c(EXAMPLES / "streams.c")
    workload = load_workload(saved)
    assert (workload.shape, [task.is_relaunch for task in workload.launches]) == (
        "streams",
        [False, True],
    )
    statuses = [
        ffts("fuzz", "--replay", saved, "--", streams, *fault).status for fault in (["high"], [])
    ]
    assert statuses == [1, 0]
