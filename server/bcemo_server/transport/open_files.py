"""How many connections the limit on open files leaves room for."""

import sys
from contextlib import suppress

from bcemo_server.errors import invalid
from bcemo_server.transport.options import MONITOR_CONNECTIONS, Options
from bcemo_server.transport.processes.pool import most_processes

_OTHER_FILES = 96  # Listeners, gRPC's own, the page's files and connections that are closing.
_CONNECTIONS_PER_CALL = 2  # So that idle connections do not take the room of calls.
_USUAL_CONNECTIONS, _FEWEST_CONNECTIONS = 1024, 16
_MACOS_LIMIT = 10_240  # It may refuse more, whatever the hard limit says.
_WINDOWS_SOCKETS = 512  # The most that Python's `select` takes there.


def wanted_connections(options: Options) -> int:
    return max(_CONNECTIONS_PER_CALL * options.max_calls, _USUAL_CONNECTIONS)


def connections_per_port(options: Options) -> int:
    """Raises the process's limit as far as that is of use."""
    port_count = 1 + options.http
    kept = _kept(options)
    limit = _raised_limit(kept + port_count * wanted_connections(options))
    if (count := (limit - kept) // port_count) < _FEWEST_CONNECTIONS:
        raise invalid("ulimit -n", f"{limit} open files are too few; raise it, or lower --workers")
    return count


def http_connections(options: Options, per_port: int) -> int:
    """On Windows it is fewer, since these go through the event loop, as gRPC's do not."""
    count = (
        min(per_port, _WINDOWS_SOCKETS - _kept(options)) if sys.platform == "win32" else per_port
    )
    if count < _FEWEST_CONNECTIONS:
        raise invalid("--workers", "so many leave no sockets for HTTP; lower it, or add --no-http")
    return count


def _kept(options: Options) -> int:
    return _OTHER_FILES + MONITOR_CONNECTIONS + most_processes(options.workers)


def _raised_limit(wanted: int) -> int:
    if sys.platform == "win32":
        return wanted  # Sockets do not count as files.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    for limit in (wanted, min(wanted, _MACOS_LIMIT)):
        if soft == resource.RLIM_INFINITY or limit <= soft:
            return limit
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
            return limit
    return soft
