"""What was read, and what was not understood. Nothing here says that all is well unlooked."""

from collections.abc import Iterator

from ffts_construct.task.coverage import Coverage, StrayError
from ffts_construct.task.phrasing import plural
from ffts_construct.triage.advice import PLOG, WHERE_DETAILS_ARE
from ffts_construct.triage.codes import meanings_in
from ffts_construct.views.plain import paragraph

_MOST_WITHOUT_A_FAILURE, _MOST_BESIDE_ONE = 5, 3
_MOST_CHARACTERS = 300


def amount(coverage: Coverage) -> str:
    return f"{plural(coverage.files, 'file')} and {plural(coverage.lines, 'line')}"


def summary(coverage: Coverage, has_failure: bool) -> str | None:
    errors = plural(coverage.error_count, "error line")
    if has_failure:
        verb = "is" if coverage.error_count == 1 else "are"
        return f"{errors} {verb} not accounted for by a failure." if coverage.error_count else None
    if coverage.error_count:
        return f"An error was logged that is not understood: {errors}, in {amount(coverage)}."
    text = f"No failure, [ERROR] line or error code is in the {amount(coverage)} that were read."
    if coverage.has_traceback:
        text += " There is a Python traceback, whose exception may be the cause."
    if not coverage.has_plog:
        text += f" None of it looks like plog, whose files are in {PLOG}."
    return text


def stray_in_words(error: StrayError) -> str:
    text = (
        error.text if len(error.text) <= _MOST_CHARACTERS else f"{error.text[:_MOST_CHARACTERS]}..."
    )
    return f"{text} (and {error.count - 1} like it)" if error.count > 1 else text


def coverage_lines(coverage: Coverage, has_failure: bool, everything: bool) -> Iterator[str]:
    yield from paragraph(summary(coverage, has_failure) or "")
    most = _MOST_BESIDE_ONE if has_failure else _MOST_WITHOUT_A_FAILURE
    shown = coverage.errors if everything else coverage.errors[:most]
    for error in shown:
        yield from paragraph(f"{error.place}: {stray_in_words(error)}", indent=2, hang=2)
        for meaning in meanings_in(error.text):
            yield from paragraph(str(meaning), indent=4, hang=2)
    if (rest := coverage.error_count - sum(error.count for error in shown)) > 0:
        yield f"  and {rest} more" + ("" if everything else " (--all shows more kinds)")
    if coverage.error_count and not has_failure:
        yield from paragraph(
            "No task is named. The first error is usually the cause; the device's own logs are in "
            "debug/device-N/ beside plog."
            if coverage.has_plog
            else WHERE_DETAILS_ARE
        )
