"""Reads one batch, here or in a worker."""

from ffts_construct.errors import InputError
from ffts_construct.sources.capture import read_capture
from ffts_construct.sources.discover import Batch
from ffts_construct.sources.files import Progress
from ffts_construct.sources.request import INPUT_FAULTS, Request, Result, selected, take
from ffts_construct.sources.single import read_file


def read_batch(batch: Batch, request: Request, progress: Progress | None = None) -> Result:
    result, first = Result(), batch.sources[0]
    if batch.kind == "log":
        from ffts_construct.sources.log_batch import read_logs  # its tables are slow to load

        read_logs(batch.sources, request, result, progress)
    else:
        try:
            if batch.kind == "archive":
                from ffts_construct.sources.log_batch import read_archive

                read_archive(first, request, result, progress)
            elif batch.kind == "capture":
                result.tasks = selected(read_capture(first), request, result)
                result.warnings = first.warnings  # which grow as it is read
                return result
            else:
                take(read_file(first, batch.kind, request.byte_order), request, result)
        except INPUT_FAULTS as error:
            result = Result()
            result.note(error, first)
            return result
    for source in batch.sources:
        if source.is_damaged and len(batch.sources) == 1 and _is_empty(result):
            why = source.warnings.pop().partition(": read up to where ")[2]
            result.note(InputError(f"cannot be read: {why}"), source)
        result.warnings += source.warnings
    return result


def read_batch_whole(batch: Batch, request: Request) -> Result:
    """Like `read_batch`, with the tasks in a list, so that a worker can send them back."""
    result = read_batch(batch, request)
    result.tasks = list(result.tasks)
    return result


def _is_empty(result: Result) -> bool:
    """Whether a damaged file gave nothing at all."""
    if isinstance(result.tasks, list) and result.tasks and not result.tasks[0].ids:
        result.task_count, result.tasks = 0, []
    return not (result.task_count or result.processes or result.coverage.lines > 1)
