"""The `bcemo-server` command."""

import os
from multiprocessing import forkserver

import click
import platformdirs

from bcemo_server.errors import RefusalError
from bcemo_server.transport.access import check_exposure


def _default_database() -> str:
    return f"sqlite:///{platformdirs.user_data_path('bcemo') / 'runs.db'}"


@click.command(context_settings={"auto_envvar_prefix": "BCEMO", "show_default": True})
@click.option("--host", default="127.0.0.1", show_envvar=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=50051,
    show_envvar=True,
    help="The gRPC port; 0 takes a free one.",
)
@click.option(
    "--database",
    metavar="URL",
    default=_default_database,
    show_default="runs.db in your data directory",
    show_envvar=True,
    help="A SQLAlchemy URL, such as sqlite:///runs.db.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    default=lambda: max(2, os.cpu_count() or 1),
    show_default="one for each core",
    show_envvar=True,
    help="The most processes to compute in. Each starts when it is first needed.",
)
@click.option(
    "--exit-with-stdin",
    is_flag=True,
    show_envvar=True,
    help="Stop when standard input ends: for a server that must not outlive its parent.",
)
@click.version_option(package_name="bcemo")
def main(host: str, port: int, database: str, workers: int, exit_with_stdin: bool) -> None:
    """Serves bcemo over gRPC.

    If BCEMO_TOKEN is set, every call must carry it as a bearer token. It is required unless the
    host is a loopback address.
    """
    token = os.environ.get("BCEMO_TOKEN", "").strip()
    host = host.strip("[]")
    try:
        check_exposure(host, token)
        _start_worker_template()
        # Imported only now, while the template does its own imports on another core.
        import asyncio

        from bcemo_server.transport.lifecycle import serve

        asyncio.run(serve(host, port, database, token, workers, exit_with_stdin))
    except RefusalError as error:
        raise click.ClickException(str(error)) from None


def _start_worker_template() -> None:
    """Starts the process that workers are forked from, since forking beside gRPC is unsafe."""
    # Workers already fill the cores, and a sum split over threads could round differently.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    # By default glibc hands freed arrays straight back to the system, and faults them in again.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(16 << 20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(32 << 20))
    forkserver.set_forkserver_preload(
        ["bcemo_server.main", "bcemo_server.transport.worker", "bcemo_server.service.dispatch"]
    )
    forkserver.ensure_running()
