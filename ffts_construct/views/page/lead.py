"""The page's first words: the gravest thing that is known."""

from collections.abc import Sequence
from typing import NamedTuple

from ffts_construct.task.phrasing import plural
from ffts_construct.triage.explain import Diagnosis
from ffts_construct.views import coverage
from ffts_construct.views.page.failures import FailurePanel
from ffts_construct.views.page.job import JobSection
from ffts_construct.views.page.tasks import TaskPanel


class Lead(NamedTuple):
    headline: str
    text: str = ""


def lead(
    diagnosis: Diagnosis,
    job: JobSection | None,
    failures: Sequence[FailurePanel],
    tasks: Sequence[TaskPanel],
) -> Lead:
    if job:
        return Lead(job.claims[0].headline)
    if len(failures) == 1:
        return Lead(failures[0].heading)
    if failures:
        kinds = plural(len({each.group for each in failures}), "kind")
        return Lead(f"{len(failures)} failed tasks of {kinds}", "The first to look at is shown.")
    if broken := [each for each in tasks if each.errors]:
        errors = plural(sum(len(each.errors) for each in broken), "error")
        where = "The descriptor has" if len(tasks) == 1 else "The descriptors have"
        first = broken[0].errors[0]
        return Lead(f"{where} {errors}: {first.rule}", first.message)
    read = coverage.summary(diagnosis.coverage, False) if diagnosis.coverage.files else None
    if diagnosis.coverage.error_count:
        return Lead("An error was logged that is not understood", "Its lines are listed below.")
    if not tasks:
        return Lead("No failure was found", read or "Nothing was given to look at.")
    warned = sum(each.status == "warning" for each in tasks)
    headline = f"The checks found no error in {plural(len(tasks), 'task')}"
    return Lead(f"{headline}, and warnings in {warned}" if warned else headline, read or "")
