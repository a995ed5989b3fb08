"""Reads batches on an executor, and gives the results in the batches' order."""

import signal
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice

from ffts_construct.errors import InputError
from ffts_construct.sources.discover import Batch
from ffts_construct.sources.request import Result

_STOPS = {signal.SIGINT, signal.SIGTERM}
_AHEAD = 128  # batches in flight, so that memory does not grow with their number


class _OwnPool(ProcessPoolExecutor):
    """One that cancels its own futures. Before Python 3.12, a pool whose workers are killed fails
    with a traceback if it finds one that is cancelled already."""


@contextmanager
def process_pool(jobs: int | None) -> Iterator[Executor]:
    """Its workers leave Ctrl-C to the parent. They hold nothing, so it may kill them."""
    pool = _OwnPool(jobs, initializer=_leave_signals_to_parent)
    try:
        yield pool
    except BaseException:
        for worker in list(pool._processes.values()):
            worker.kill()
        # Else the pool would wait for ever for the rest of a result that was half sent.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPS)


def in_order(
    executor: Executor, read: Callable[[Batch], Result], batches: list[Batch]
) -> Iterator[Result]:
    waiting = iter(batches)
    running: deque[tuple[Batch, Future[Result]]] = deque()
    with ExitStack() as stack:
        if not isinstance(executor, _OwnPool):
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
            if _worker_died(future.exception()):
                result = Result()
                for source in batch.sources:
                    result.note(InputError("not read: its worker died"), source)
                yield result
            else:
                yield future.result()  # any other exception is a fault of ours, and must be loud


def _worker_died(error: BaseException | None) -> bool:
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"  # Dask's


def _submit(executor: Executor, read: Callable[[Batch], Result], batch: Batch) -> Future[Result]:
    # An interruption here would leave the pool's locks taken, or reach a worker as it starts.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOPS)
    try:
        return executor.submit(read, batch)
    except BrokenExecutor as error:
        future: Future[Result] = Future()
        future.set_exception(error)
        return future
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
