"""What runs inside a worker process: all of the server's computing and SQL."""

import functools
import multiprocessing
import os
import signal
import threading
import traceback
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import Message

from bcemo_server.errors import RefusalError
from bcemo_server.service.calls import Unfinished, parse_request

if TYPE_CHECKING:
    from bcemo_server.service.dispatch import Service


class Reply(NamedTuple):
    payload: bytes
    run_id: str  # Of the run that the reply describes, if any.


class WorkerError(Exception):
    """A fault in a worker, as text: the exception itself might not survive the trip."""


def prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the server lets a slice finish.
    threading.Thread(target=_exit_with_server, daemon=True).start()


def migrate(database_url: str) -> None:
    _service(database_url).database.migrate()


def call(
    database_url: str, method: str, payload: bytes, resumed: Unfinished | None
) -> Reply | Unfinished | None:
    try:
        outcome = _service(database_url).call(method, parse_request(method, payload), resumed)
    except RefusalError:
        raise
    except Exception:
        raise WorkerError(traceback.format_exc()) from None
    if not isinstance(outcome, Message):
        return outcome
    run = getattr(outcome, "run", None)
    return Reply(outcome.SerializeToString(), "" if run is None else run.id)


@functools.cache
def _service(database_url: str) -> "Service":
    # The server's own process imports this module too, and must not load numerics or SQL.
    from bcemo_server.service.dispatch import Service

    return Service(database_url)


def _exit_with_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
