"""Reads batches on an executor, and gives the results in the batches' order."""

import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice

from ffts_construct.errors import InputError
from ffts_construct.sources.batch import Result
from ffts_construct.sources.discover import Batch

_AHEAD = 128  # batches in flight, so that memory does not grow with their number


@contextmanager
def process_pool(jobs: int | None) -> Iterator[Executor]:
    """Its workers leave Ctrl-C to the parent, which drops the work that has not begun."""
    pool = ProcessPoolExecutor(
        jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def in_order(
    executor: Executor, read: Callable[[Batch], Result], batches: list[Batch]
) -> Iterator[Result]:
    waiting = iter(batches)
    running: deque[tuple[Batch, Future[Result]]] = deque()
    with ExitStack() as stack:
        stack.callback(lambda: [future.cancel() for _, future in running])
        while True:
            running += [
                (b, _submit(executor, read, b)) for b in islice(waiting, _AHEAD - len(running))
            ]
            if not running:
                return
            batch, future = running.popleft()
            if isinstance(future.exception(), BrokenExecutor):
                # One dead worker breaks a whole pool, and does not say which batch it had. This
                # one gets a process to itself, and the rest go on in a new pool.
                with process_pool(1) as alone:
                    future = _submit(alone, read, batch)
                    future.exception()
                executor = stack.enter_context(
                    process_pool(getattr(executor, "_max_workers", None))
                )
                for index, (other, lost) in enumerate(list(running)):
                    if isinstance(lost.exception(), BrokenExecutor):
                        running[index] = (other, _submit(executor, read, other))
            if error := future.exception():
                why = (
                    "its worker died"
                    if isinstance(error, BrokenExecutor)
                    else f"its worker failed: {error!r}"
                )
                yield Result(problems=[InputError(f"not read: {why}", source=batch.name)])
            else:
                yield future.result()


def _submit(executor: Executor, read: Callable[[Batch], Result], batch: Batch) -> Future[Result]:
    try:
        return executor.submit(read, batch)
    except BrokenExecutor as error:
        future: Future[Result] = Future()
        future.set_exception(error)
        return future
