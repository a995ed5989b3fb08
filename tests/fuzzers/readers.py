"""Fuzzes one of our readers with atheris. Only our own errors may come out of it.

    pip install atheris
    python tests/fuzzers/readers.py log -max_total_time=600

An input that takes over ten seconds or 1.5 GB counts as a fault too. Findings are written to the
current directory.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ffts_construct"]):
    import ffts_construct as ffts
    from ffts_construct.authoring import assemble, disassemble  # noqa: F401
    from ffts_construct.sources import archives as _  # noqa: F401
    from ffts_construct.sources.logs.lines.read import ROWS
    from ffts_construct.sources.logs.scan import MARKERS
    from ffts_construct.triage import explain  # noqa: F401
    from ffts_construct.views import contexts, explanations, graphs, jsonl, ranks

ROOT = Path(__file__).parent.parent.parent
EXAMPLES, DATA = ROOT / "examples", ROOT / "tests" / "data"
JOBS = sorted((DATA / "jobs").iterdir())
BUFFERS = [DATA / "buffers" / f"{name}.bin" for name in ("cache-ops", "auto-window", "if-else")]


def use_tasks(path, format):
    for task in ffts.read(path, format=format):
        if len(task.ids) < 300:
            list(contexts.heading(task)), list(contexts.summary(task, task.items()))
            list(jsonl.context_lines(task, task.items()))
            ffts.check(task), ffts.replay(task, max_steps=500)


def use_log(path, **options):
    diagnosis = ffts.explain(path, **options)
    list(explanations.diagnosis_lines(diagnosis))
    [jsonl.line(explanations.explanation_object(each)) for each in diagnosis.explanations]
    if diagnosis.job:
        list(ranks.verdict_lines(diagnosis.job))


def use_profile(path):
    task = ffts.Task(BUFFERS[0].read_bytes())
    for run in ffts.read_timings(path, stream_id=2, task_id=8):
        list(graphs.schedule_lines(task, ffts.schedule(task, run), "run"))


def printed(*commands):
    runs = ([*command.split(), path] for command in commands for path in BUFFERS)
    return [subprocess.check_output(run)[:4000] for run in runs]


def log_pieces():
    texts = [path.read_bytes() for path in (DATA / "logs").iterdir()]
    texts += [path.read_bytes() for path in (DATA / "failures").glob("*.log")]
    texts += [path.read_bytes() for path in (DATA / "pastes").glob("*.*")]
    texts += [b"".join(p.read_bytes() for p in sorted(job.rglob("*.log"))) for job in JOBS]
    texts += ["\n".join(row.sample for row in ROWS[at:][:12]).encode() for at in range(0, 110, 6)]
    pieces = [piece for text in texts for piece in (text[:7000], text[-3000:])]
    return [*pieces, *archives()]


def archives():
    for form in ("zip", "tar", "gztar", "xztar", "bztar"):
        name = shutil.make_archive(f"{tempfile.mkdtemp()}/job", form, JOBS[0] / "debug")
        yield Path(name).read_bytes()


FFTS = f"{sys.executable} -m ffts_construct decode --format"
TARGETS = {
    "log": (lambda path: (use_tasks(path, "log"), use_log(path)), log_pieces),
    "hex": (
        lambda path: (use_tasks(path, "hex"), use_tasks(path, None)),
        lambda: printed(
            "xxd -a", "xxd -e", "xxd -p", "xxd -i", "hexdump -C", "od -tx4", "od -tx1z"
        ),
    ),
    "jsonl": (lambda path: use_tasks(path, "jsonl"), lambda: printed(f"{FFTS} jsonl")),
    "asm": (lambda path: use_tasks(path, "asm"), lambda: printed(f"{FFTS} asm")),
    "description": (
        lambda path: use_log(EXAMPLES / "logs" / "crash.log", descriptions=[path]),
        lambda: [(EXAMPLES / "matmul_add.toml").read_bytes()],
    ),
    "csv": (use_profile, lambda: [(EXAMPLES / "op_summary.csv").read_bytes()]),
}


def main(target, *flags):
    use, seeds = TARGETS[target]
    scratch = Path(tempfile.mkdtemp(prefix=f"ffts-{target}-"))
    corpus, path, words = scratch / "corpus", scratch / "input", scratch / "words"
    corpus.mkdir()
    for number, seed in enumerate(seeds()):
        (corpus / str(number)).write_bytes(seed)
    words.write_bytes(b"".join(b'"%s"\n' % marker for marker in MARKERS))

    def run(data):
        path.write_bytes(data)
        with contextlib.suppress(ffts.FftsError):
            use(path)

    limits = ["-timeout=10", "-rss_limit_mb=1500", "-max_len=12000"]
    if target == "log":
        limits.append(f"-dict={words}")
    atheris.Setup([sys.argv[0], str(corpus), *limits, *flags], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
