"""What runs inside a job process: all of the server's computing and SQL."""

import functools
import os
import pickle
import socket
import struct
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import Message

from bcemo_server.errors import ConflictError, RefusalError
from bcemo_server.identities import Grant, Watched
from bcemo_server.service.access.permissions import Credential
from bcemo_server.service.calls import Continuation, parse_request

if TYPE_CHECKING:
    from bcemo_server.service.dispatch import Service

FRAME_HEADER = struct.Struct("!Q")

_opened = ExitStack()  # Closed when the job process ends.


class Reply(NamedTuple):
    payload: bytes
    run_id: str  # Of the run that the reply describes, if any; for the log.


class JobError(Exception):
    """A fault in a job process, as text, since the exception itself may not be picklable."""


def framed(value: object) -> bytes:
    content = pickle.dumps(value)
    return FRAME_HEADER.pack(len(content)) + content


def work(channel: socket.socket) -> None:
    """Sends its process id, then does the server's jobs until that closes the channel."""
    with channel.makefile("rb") as jobs, suppress(ConnectionError), _opened:
        channel.sendall(framed(os.getpid()))
        while header := jobs.read(FRAME_HEADER.size):
            job, arguments = pickle.loads(jobs.read(*FRAME_HEADER.unpack(header)))
            channel.sendall(framed(_outcome(job, arguments)))


def _outcome(job: Callable[..., object], arguments: tuple[object, ...]) -> object:
    try:
        return job(*arguments)
    except (RefusalError, ConflictError) as error:
        return error
    except Exception:
        return JobError(traceback.format_exc())


def migrate(database_url: str) -> str:
    """Gives a name for the database that is fit to log."""
    database = _service(database_url).database
    database.migrate()
    return database.name


def check(database_url: str) -> None:
    _service(database_url).database.check()


def checkpoint(database_url: str) -> bool:
    return _service(database_url).database.checkpoint()


def tidy(database_url: str) -> bool:
    return _service(database_url).tidy()


def revisions(database_url: str, watched: list[Watched]) -> dict[Watched, int]:
    return _service(database_url).revisions(watched)


def identify(database_url: str, credential: Credential) -> Grant:
    return _service(database_url).guard.identify(credential)


def call(
    database_url: str,
    credential: Credential,
    method: str,
    payload: bytes,
    resumed: Continuation | None,
) -> Reply | Continuation:
    request = parse_request(method, payload)
    outcome = _service(database_url).call(credential, method, request, resumed)
    if not isinstance(outcome, Message):
        return outcome
    run = getattr(outcome, "run", None)
    return Reply(outcome.SerializeToString(), "" if run is None else run.id)


@functools.cache
def _service(database_url: str) -> "Service":
    # The server's own process imports this module too, and must not load numerics or SQL.
    from bcemo_server.service.dispatch import Service

    service = Service(database_url)
    _opened.enter_context(service.database)
    return service
