"""Job processes that are started as on macOS, where nothing is forked."""

import subprocess
import sys

from tests.support import descendants, eventually, is_running

_SERVER = """
import asyncio, os, sys, time
from bcemo_server.transport.processes import job_processes, jobs
from bcemo_server.transport.processes.pool import Pool
from bcemo_server.transport.processes.spawner import Spawner

async def serve():
    job_processes.starter, pool = Spawner(os.environ.copy), Pool(1)
    print(await pool.run(jobs.migrate, sys.argv[1]), flush=True)
    await pool.run(time.sleep, 600)

asyncio.run(serve())
"""


def test_they_do_jobs_and_end_with_a_server_that_is_killed(tmp_path):
    command = [sys.executable, "-c", _SERVER, f"sqlite:///{tmp_path}/runs.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        answer, started = server.stdout.readline(), descendants(server.pid)
        server.kill()
    assert answer == f"{tmp_path}/runs.db\n"
    assert len(started) == 2  # The one that is busy, and a spare.
    eventually(lambda: not any(map(is_running, started)))
