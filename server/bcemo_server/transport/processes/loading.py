"""Loads what a job process needs, before its first job."""

import gc
import socket
from collections.abc import Callable


def load_jobs() -> Callable[[socket.socket], None]:
    """Gives the function that does the jobs that come over a channel."""
    # Imports make little garbage, and a collector that never visits them copies no shared page.
    gc.disable()
    from bcemo_server.service import dispatch
    from bcemo_server.transport.processes.jobs import work

    dispatch.load_turns()
    gc.freeze()
    gc.enable()
    return work
