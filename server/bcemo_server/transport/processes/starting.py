"""How job processes are started. This imports little, so that the first can start at once."""

import os
import sys

# Job processes already fill the cores, and a sum split over threads could round differently.
_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# By default glibc hands freed arrays straight back to the system, and faults them in again.
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}


def _environment() -> dict[str, str]:
    return {**_MALLOC, **os.environ, **_ONE_THREAD}


# Windows cannot fork, and macOS's own libraries, on which NumPy is built, may crash after it.
if sys.platform == "win32" or sys.platform == "darwin":
    from bcemo_server.transport.processes.spawner import Spawner as Starter
else:
    from bcemo_server.transport.processes.forkserver import ForkServer as Starter

starter = Starter(_environment)
