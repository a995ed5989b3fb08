"""What checking a program's launches found, as text and as JSON."""

from collections.abc import Iterator
from itertools import groupby

from ffts_construct.graph.tally import RepeatedFinding, Tally
from ffts_construct.task.phrasing import plural
from ffts_construct.views.contexts import title
from ffts_construct.views.graphs import finding_line
from ffts_construct.views.jsonl import line

WHY_NONE_IS_SEEN = (
    "A launch is not seen if:",
    "  the executable has its own stub of the launch call, or is linked statically",
    "  the call is found with dlsym on a handle, as ctypes does, or in a library opened with "
    "RTLD_DEEPBIND",
    "  it is the runtime's own mix launch, which calls no exported function",
    "  it is made on another host, or in a process whose LD_PRELOAD was cleared",
    "  the job uses no FFTS+: HCCL does only on the 910B, in its HOST mode",
)
_MOST_FINDINGS = 50


def _shown(tally: Tally, everything: bool) -> list[RepeatedFinding]:
    return [each for each in tally.findings if everything or each.finding.severity != "info"]


def tally_lines(tally: Tally, everything: bool) -> Iterator[str]:
    findings = _shown(tally, everything)
    gravest = sorted(findings, key=lambda each: each.finding.severity != "error")
    listed = gravest if everything else gravest[:_MOST_FINDINGS]
    listed.sort(key=lambda each: each.task.number)
    for _, of_task in groupby(listed, lambda each: each.task.number):
        own = list(of_task)
        yield title(own[0].task)
        for each in own:
            count = f" (in {each.launches} launches)" if each.launches > 1 else ""
            yield f"  {finding_line(each.finding)}{count}"
    if len(listed) < len(findings):
        yield f"and {plural(len(findings) - len(listed), 'more finding')} (--all)"


def tally_objects(tally: Tally, everything: bool) -> Iterator[bytes]:
    for each in _shown(tally, everything):
        yield line(each.finding, {"count": each.launches}, task=each.task.number)


def extent(tally: Tally) -> str:
    launches = plural(tally.launches, "launch", "launches")
    return f"{launches} ({tally.distinct} distinct) of {plural(tally.contexts, 'context')}"


def counts(errors: int, warnings: int, hidden: int) -> str:
    text = f"{plural(errors, 'error')}, {plural(warnings, 'warning')}"
    return f"{text} ({plural(hidden, 'minor finding')} hidden; see --all)" if hidden else text
