"""Checking, building and assembling 65,535 contexts, beside decoding them."""

import tempfile
from functools import partial
from pathlib import Path

from measure import FFTS, peak_megabytes, race, ratio, show

from ffts_construct import Builder, assemble, check, decode, disassemble

COUNT = 65535
SOURCE, TARGET, SIZE = 0x12C0_8000_0000, 0x12C1_8000_0000, 4096


def copies(count, lanes, target):
    builder, handles = Builder(), []
    for i in range(count):
        after = handles[i - lanes] if i >= lanes else ()
        handles.append(
            builder.copy(SOURCE + i * SIZE, TARGET + target(i) * SIZE, SIZE, after=after)
        )
    return builder.build()


SHAPES = {
    "chain": partial(copies, lanes=1, target=lambda i: i),
    "256 lanes": partial(copies, lanes=256, target=lambda i: i),
    "chain, one address": partial(copies, lanes=1, target=lambda i: 0),
    "256 lanes, 255 addresses": partial(copies, lanes=256, target=lambda i: i % 255),
}


def measure(name, build):
    full, tenth = build(COUNT).to_bytes(), build(COUNT // 10).to_bytes()
    assert bool(check(tenth).findings) == ("255" in name)  # that shape races everywhere
    jobs = {"check": (partial(check, full), partial(check, tenth))}
    if name == "chain":
        jobs["build"] = partial(build, COUNT), partial(build, COUNT // 10)
        jobs["assemble"] = (
            partial(assemble, disassemble(full)),
            partial(assemble, disassemble(tenth)),
        )
    for job, (whole, part) in jobs.items():
        times = race(decode=partial(decode, full), whole=whole, part=part)
        ratio(f"{job}, {name}: time over decoding", times["whole"], times["decode"])
        ratio(f"{job}, {name}: time over a tenth", times["whole"], times["part"])
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "task.bin").write_bytes(full)
        show(
            f"ffts check, {name}: peak memory",
            peak_megabytes(*FFTS, "check", f"{scratch}/task.bin"),
            "MB",
        )


for shape in SHAPES.items():
    measure(*shape)
