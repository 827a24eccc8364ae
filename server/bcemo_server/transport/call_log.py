"""One log entry for each call or stream. It holds nothing that the person said."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import structlog

from bcemo_server.errors import Code, RefusalError
from bcemo_server.service import limits

log = structlog.get_logger()


@dataclass
class Entry:
    run_id: str = ""


@contextmanager
def logged(method: str) -> Iterator[Entry]:
    """Logs how the block ends, and keeps a fault's details from the client."""
    started, entry, ending = time.perf_counter(), Entry(), {"code": "CANCELLED"}
    try:
        yield entry
        ending = {"code": "OK"}
    except RefusalError as refusal:
        ending = {"code": refusal.code.name, "reason": refusal.reason}
        raise
    except Exception:
        ending = {"code": Code.INTERNAL.name}
        log.exception("fault", method=method, run_id=entry.run_id[: limits.NAME_LENGTH])
        message = "the server failed; its log has the details"
        raise RefusalError(Code.INTERNAL, "SERVER_FAULT", message) from None
    finally:
        milliseconds = round((time.perf_counter() - started) * 1000, 1)
        run_id = entry.run_id[: limits.NAME_LENGTH]
        log.info("call", method=method, run_id=run_id, **ending, milliseconds=milliseconds)
