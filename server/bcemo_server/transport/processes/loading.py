"""Loads what a job process needs, before its first job."""

import gc
import importlib
import socket
from collections.abc import Callable


def load_jobs() -> Callable[[socket.socket], None]:
    """Gives the function that does the jobs that come over a channel."""
    # Imports make little garbage, and a collector that never visits them copies no shared page.
    gc.disable()
    importlib.import_module("bcemo_server.service.dispatch")
    from bcemo_server.transport.processes.jobs import work

    gc.freeze()
    gc.enable()
    return work
