"""Merges the calls of concurrent requests into batches for the one thread that runs the model."""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Generic, TypeVar

import torch

from .calls import RejectedError

Call = TypeVar("Call")
Result = TypeVar("Result")
GATHERING_SECONDS = 0.02


class Batcher(Generic[Call, Result]):
    """`run(calls, deliver, is_wanted)` must deliver a result for each call that is still wanted."""

    def __init__(
        self,
        run: Callable[[Sequence[Call], Callable[[int, Result], None], Callable[[int], bool]], None],
        largest: int,
    ) -> None:
        self._run = run
        self._largest = largest
        self._waiting: queue.SimpleQueue[tuple[Call, Future[Result]]] = queue.SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, call: Call) -> Future[Result]:
        """Cancelling the future drops the call, also while it runs."""
        future: Future[Result] = Future()
        self._waiting.put((call, future))
        return future

    def _serve(self) -> None:
        while True:
            batch = [self._waiting.get()]
            with contextlib.suppress(queue.Empty):
                while len(batch) < self._largest:
                    batch.append(self._waiting.get(timeout=GATHERING_SECONDS))
            self._run_batch(batch)

    def _run_batch(self, batch: list[tuple[Call, Future[Result]]]) -> None:
        batch = [(call, future) for call, future in batch if not future.done()]
        if not batch:
            return

        def deliver(index: int, result: Result) -> None:
            with contextlib.suppress(InvalidStateError):
                batch[index][1].set_result(result)

        failure: Exception
        try:
            self._run([call for call, _ in batch], deliver, lambda index: not batch[index][1].done())
            return
        except torch.OutOfMemoryError:
            failure = RejectedError("this call alone does not fit in the device's memory")
        except Exception as error:
            logging.exception("a batch failed")
            failure = error
        if isinstance(failure, RejectedError) and len(batch) > 1:
            self._run_batch(batch[: len(batch) // 2])
            self._run_batch(batch[len(batch) // 2 :])
            return
        for _, future in batch:
            with contextlib.suppress(InvalidStateError):
                future.set_exception(failure)
