"""The result of fuzzing as text, as JSON and as JUnit's XML."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from ffts_construct.fuzzing import streams
from ffts_construct.fuzzing.results import Counterexample, FuzzResult
from ffts_construct.fuzzing.workload import Workload
from ffts_construct.task.phrasing import plural
from ffts_construct.views.jsonl import line
from ffts_construct.views.plain import paragraph, printable

_MOST_LINES, _MOST_OF_STDERR = 40, 8


def failure_lines(failure: Counterexample) -> Iterator[str]:
    yield f"FAILED: {failure}"
    yield f"  workload of {_extent(failure.workload)}:"
    lines = list(failure.workload.lines())
    shown = lines if len(lines) <= _MOST_LINES else [*lines[:2], "...", *lines[-2:]]
    yield from (f"    {each}" for each in shown)
    if stderr := failure.stderr.strip().splitlines():
        yield "  its standard error ends:"
        yield from (f"    {each[:200]}" for each in stderr[-_MOST_OF_STDERR:])


def _extent(workload: Workload) -> str:
    text = plural(sum(len(task.operations) for task in workload.launches), "operation")
    if workload.later:
        return f"{text} in {len(workload.launches)} launches"
    if workload.shape == "streams":
        return f"{text} on {plural(streams.count(workload.steps), 'stream')}"
    return text if workload.shape == "list" else f"{text} and {plural(len(workload.edges), 'edge')}"


def summary_lines(result: FuzzResult) -> Iterator[str]:
    seed = "" if result.seed is None else f", seed {result.seed}"
    verdict = "passed: " if result else ""
    if len(result.failures) > 1:
        verdict = f"{len(result.failures)} distinct failures: "
    yield f"{verdict}{plural(result.runs, 'workload')}, {result.declined} declined{seed}"
    yield from (f"  {hint}" for hint in result.hints)
    if result.warnings:
        counts = (f"{rule} on {plural(n, 'workload')}" for rule, n in result.warnings.most_common())
        yield from paragraph(
            f"warnings of check, which --strict fails: {', '.join(counts)}", hang=2
        )
    for title, wanted in ("boundaries reached", True), ("boundaries not reached", False):
        boundaries = [each for each, reached in result.boundaries.items() if reached == wanted]
        if boundaries and (wanted or not result.failure):
            yield f"{title}:"
            for topic, group in groupby(boundaries, lambda each: each[0]):
                values = ", ".join(_near_power(value) for _, value in group)
                yield from paragraph(f"{topic}: {values}", indent=2, hang=2)


def _near_power(value: int | str) -> str:
    if isinstance(value, str) or value < 1 << 17:
        return str(value)
    bits = (value + 1).bit_length() - 1
    return f"2^{bits}{value - (1 << bits):+}".removesuffix("+0")


def failure_object(failure: Counterexample, reproducer: Path) -> bytes:
    return line(kind=failure.kind, reason=str(failure), reproducer=str(reproducer))


def junit(result: FuzzResult, name: str, reproducers: Sequence[Path]) -> bytes:
    """A case for each failure, or one for the whole search."""
    is_hollow = not result and not result.failures
    suite = ElementTree.Element(
        "testsuite",
        name="ffts fuzz",
        tests=str(len(result.failures) or 1),
        failures=str(len(result.failures)),
        errors=str(int(is_hollow)),
    )

    def add_case(title: str) -> ElementTree.Element:
        return ElementTree.SubElement(suite, "testcase", classname=printable(name), name=title)

    for number, (failure, saved) in enumerate(zip(result.failures, reproducers, strict=True), 1):
        case, message = add_case(f"failure {number}: {failure.kind}"), printable(str(failure))
        failed = ElementTree.SubElement(case, "failure", type=failure.kind, message=message)
        failed.text = "\n".join(map(printable, [*failure_lines(failure), f"saved in {saved}"]))
    if is_hollow:
        ElementTree.SubElement(add_case("search"), "error", message=result.why_no_pass)
    elif not result.failures:
        add_case("search")
    ElementTree.SubElement(suite, "system-out").text = "\n".join(summary_lines(result))
    document: bytes = ElementTree.tostring(suite, encoding="utf-8", xml_declaration=True)
    return document + b"\n"
