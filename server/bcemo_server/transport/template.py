"""The process that workers are forked from, since forking beside gRPC is unsafe."""

import os
import signal
import sys
from multiprocessing import forkserver


def start_template() -> None:
    """Returns at once, while the template does its imports. A second call starts no other."""
    # Workers already fill the cores, and a sum split over threads could round differently.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    # By default glibc hands freed arrays straight back to the system, and faults them in again.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(16 << 20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(32 << 20))
    # Each worker runs the main module again if that is a script, as `bcemo-server` is.
    script = [] if sys.modules["__main__"].__spec__ else ["bcemo_server.main"]
    forkserver.set_forkserver_preload([*script, "bcemo_server.transport.preload"])
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Inherited: Ctrl-C is the server's.
    forkserver.ensure_running()
    signal.signal(signal.SIGINT, handler)
