import json
import textwrap

import pytest
from dumps import tasks_in
from support import DATA, LOGS, buffer, facts, ffts, write

from ffts_construct import read

PASTES = DATA / "pastes"
CLEAN = [LOGS[name] for name in ("mix-crash", "timeout-9.0", "timeout-9.1", "hccl-diagnose")]
CLEAN += [DATA / "failures" / f"{name}.log" for name in ("dumper-9.1", "two-tasks-in-one-report")]


def cut_at(width):
    return lambda lines: [
        line[at : at + width] for line in lines for at in range(0, len(line), width)
    ]


def as_json(lines):
    records = ({"log": f"{line}\n", "stream": "stderr"} for line in lines)
    return [json.dumps(record).replace("=", "\\u003d") for record in records]


DAMAGE = {
    "80 columns": cut_at(80),
    "157 columns": cut_at(157),
    "wrapped at words": lambda lines: [
        part for line in lines for part in textwrap.wrap(line, 120, break_on_hyphens=False)
    ],
    "no-break spaces": lambda lines: [line.replace(" ", "\u00a0") for line in lines],
    "entities": lambda lines: [line.replace(" ", "&nbsp;") for line in lines],
    "a collector's JSON": as_json,
    "doubled": lambda lines: [line for line in lines for _ in range(2)],
    "newest first": lambda lines: lines[::-1],
    "empty rows": lambda lines: [f"{line}\r\n" for line in lines],
    "metrics first": lambda lines: ['{"type": "metric", "loss": 1.5}'] * 5000 + lines,
    "a progress bar first": lambda lines: ["\b" * 20 + "50%"] * 6000 + lines,
    "hex first": lambda lines: ["00000000 de ad be ef de ad be ef"] * 4000 + lines,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("path", CLEAN, ids=lambda path: path.stem)
def test_a_paste_gives_the_clean_answer(path, damage, here):
    text = "\n".join(DAMAGE[damage](path.read_text().splitlines())) + "\n"
    assert facts(write("paste", text)) == facts(path)


@pytest.mark.parametrize(
    ("name", "clean"),
    [
        ("wrapped-crash.log", "mix-crash"),
        ("newest-first.log", "mix-crash"),
        ("no-break-spaces.log", "timeout-9.0"),
        ("escaped-equals.json", "timeout-9.0"),
    ],
)
def test_a_sample(name, clean):
    assert facts(PASTES / name) == facts(LOGS[clean])


def test_two_wrapped_threads():
    tasks = read(PASTES / "wrapped-two-threads.log")
    assert [(task.origin.task_id, task.is_whole) for task in tasks] == [(5, True), (112, True)]


def test_evidence_has_the_line_numbers_of_the_file():
    lines = (PASTES / "newest-first.log").read_text().splitlines()
    [failure] = ffts("explain", PASTES / "newest-first.log", "--format", "jsonl").objects
    clean = LOGS["mix-crash"].read_text().splitlines()
    [original] = ffts("explain", LOGS["mix-crash"], "--format", "jsonl").objects
    assert {lines[int(at.rpartition(":")[2]) - 1] for at in failure["evidence"]} == {
        clean[int(at.rpartition(":")[2]) - 1] for at in original["evidence"]
    }


def test_colour_within_a_payload(here):
    text = LOGS["launch-two-threads"].read_text() * 3
    coloured = text.replace("context-buf", "\x1b[01;31m\x1b[Kcontext-buf\x1b[m\x1b[K")
    plain = [(task.to_bytes(), task.origin) for task in tasks_in(text)]
    assert [(task.to_bytes(), task.origin) for task in tasks_in(coloured)] == plain


def test_a_log_wrapped_in_json(here):
    lines = [
        json.dumps({"log": line + "\n"}) for line in LOGS["hccl-debug"].read_text().splitlines()
    ]
    assert tasks_in("\n".join(lines))[0].to_bytes() == buffer("hccl-two-streams")
