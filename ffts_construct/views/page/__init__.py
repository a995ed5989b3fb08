"""One HTML file that opens on the answer, and needs no network.

The page has three panels that change: a rank, a failure and a task. Those that it opens on are
plain HTML, so the answer shows even where scripts are off. The others come from the same
templates, and lie compressed in the page until they are chosen.
"""

import base64
import gzip
import hashlib
from collections.abc import Sequence
from importlib.resources import files

import jinja2
import msgspec
from markupsafe import Markup

from ffts_construct.task.phrasing import plural
from ffts_construct.triage.codes import meanings_in
from ffts_construct.triage.explain import Diagnosis
from ffts_construct.views import coverage
from ffts_construct.views.page.evidence import Paths
from ffts_construct.views.page.failures import failure_panels
from ffts_construct.views.page.job import job_section
from ffts_construct.views.page.lead import lead
from ffts_construct.views.page.routes import routes
from ffts_construct.views.page.tasks import CheckedTask, layouts, task_panel
from ffts_construct.views.plain import printable

_SCRIPTS = "dom route panels context gestures graph search grid summary main"


def page(
    diagnosis: Diagnosis, checked: Sequence[CheckedTask], notes: Sequence[str], paths: Paths
) -> str:
    job = job_section(diagnosis.job, paths)
    failures, left_out = failure_panels(diagnosis, [each.task for each in checked], paths)
    tasks = [task_panel(index, each, paths) for index, each in enumerate(checked)]
    if left_out:
        notes = [*notes, f"The page leaves out {plural(left_out, 'more failure')} of these kinds."]
    where = routes(job.cells if job else [], failures, tasks)

    templates = _templates()
    panels = {
        "rank": {
            cell.key: templates.get_template("rank.html").render(
                rank=cell, failures=[failures[n] for n in where.failures_of_rank[cell.key]]
            )
            for cell in (job.cells if job else [])
        },
        "failure": {
            str(each.key): templates.get_template("failure.html").render(
                failure=each, is_alone=len(failures) == 1 and not job
            )
            for each in failures
        },
        "task": {
            str(each.key): templates.get_template("task.html").render(task=each) for each in tasks
        },
    }
    opening = {kind: Markup(panels[kind].pop(key)) for kind, key in where.opening.items()}
    script = '"use strict";\n' + "\n".join(_file(f"scripts/{name}.js") for name in _SCRIPTS.split())
    return templates.get_template("page.html").render(
        lead=lead(diagnosis, job, failures, tasks),
        job=job,
        failures=failures,
        tasks=tasks,
        opening=opening,
        coverage=diagnosis.coverage,
        notes=[paths.within(note) for note in (*notes, *diagnosis.warnings)],
        paths=paths,
        data={"routes": where, "layouts": layouts(checked)},
        packed=base64.b64encode(gzip.compress(msgspec.json.encode(panels), 6, mtime=0)).decode(),
        style=Markup(_file("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _file(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        plural=plural,
        meanings_in=meanings_in,
        amount_read=coverage.amount,
        coverage_summary=coverage.summary,
    )
    environment.policies["json.dumps_function"] = lambda data: msgspec.json.encode(data).decode()
    environment.policies["json.dumps_kwargs"] = {}
    return environment
