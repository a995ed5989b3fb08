"""A Dask cluster as an executor that does not wait for ever."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from typing import Any

from ffts_construct.errors import FftsError, InputError, require

PATIENCE = 5.0
"""Seconds for which the cluster may have no scheduler or no worker."""


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    distributed = require("distributed", "cluster")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # our message says it all
    try:
        client = distributed.Client(address, timeout=PATIENCE)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    executor = _Watched(client, address)
    try:
        yield executor
    finally:
        executor.is_done.set()
        with suppress(Exception):  # a scheduler that is gone cannot be told goodbye
            client.close(timeout=1)


class _Watched(Executor):
    """Dask's futures wait for a worker or a scheduler that may never come. These fail instead."""

    def __init__(self, client: Any, address: str) -> None:
        self.is_done = threading.Event()
        self._client, self._address = client, address
        self._inner = client.get_executor(pure=False)
        self._pending: set[Future[Any]] = set()
        self._error: FftsError | None = None
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        ours: Future[Any] = Future()
        self._pending.add(ours)
        try:
            theirs = self._inner.submit(function, *args, **kwargs)
        except Exception:
            if self._client.status == "running":
                raise
            self._error = self._lost("its scheduler is gone")
        if self._error:
            raise self._error
        theirs.add_done_callback(lambda done: self._finish(ours, done))
        return ours

    def _finish(self, ours: Future[Any], theirs: Future[Any]) -> None:
        self._pending.discard(ours)
        with suppress(InvalidStateError):
            if theirs.cancelled() or (theirs.exception() and self._client.status != "running"):
                ours.set_exception(self._error or self._lost("its scheduler is gone"))
            elif error := theirs.exception():
                ours.set_exception(error)
            else:
                ours.set_result(theirs.result())

    def _watch(self) -> None:
        last_well = time.monotonic()
        while not self.is_done.wait(0.5):
            if (trouble := self._trouble()) is None:
                last_well = time.monotonic()
            elif time.monotonic() - last_well > PATIENCE:
                self._error = self._lost(trouble)
                for future in list(self._pending):
                    with suppress(InvalidStateError):
                        future.set_exception(self._error)

    def _trouble(self) -> str | None:
        try:
            workers = self._client.sync(self._client.scheduler.ncores, callback_timeout=PATIENCE)
        except Exception:  # whatever a broken connection raises
            return "its scheduler is gone"
        return None if workers else "it has no workers"

    def _lost(self, why: str) -> FftsError:
        return FftsError(f"the Dask cluster at {self._address} cannot scan the logs: {why}")
