"""Keeps the command's own worker evaluating while the person thinks about a question."""

import dataclasses
import threading
from concurrent import futures
from contextlib import suppress
from typing import Self

from bcemo_client.blocking import Run
from bcemo_client.errors import PausedError
from bcemo_client.workers.worker import Worker

_POLL_SECONDS = 0.1
_IDLE_SECONDS = 0.5  # Between looks at a paused or finished run, which the person may reopen.
_RELEASE_SECONDS = 3  # How long leaving waits for the leases to be given back.


class BackgroundWorker:
    """It works on a thread for as long as it is entered. `run` must be an object of its own."""

    def __init__(self, run: Run, worker: Worker) -> None:
        self._run = run
        self._worker = dataclasses.replace(worker, waits_while_paused=False)
        self._stop = threading.Event()
        self._ended: futures.Future[None] = futures.Future()

    def __enter__(self) -> Self:
        # A daemon, since a call to a server that is down would hold up Ctrl-C.
        threading.Thread(target=self._work, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        futures.wait([self._ended], _RELEASE_SECONDS)

    def wait_until_idle(self, run: Run) -> None:
        """Until `run` needs no more results for now. It raises whatever has stopped the worker."""
        while run.info.state in ("ready", "awaiting_evaluations") and not run.info.paused:
            if run.info.state == "ready":
                run.step()
            elif futures.wait([self._ended], _POLL_SECONDS).done:
                self._ended.result()
                return
            else:
                run.refresh()

    def _work(self) -> None:
        try:
            while not self._stop.is_set():
                with suppress(PausedError):  # The dialogue asks what to do.
                    self._run.work(self._worker, stop=self._stop)
                self._stop.wait(_IDLE_SECONDS)
        except Exception as error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)
