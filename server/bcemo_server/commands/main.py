"""The `bcemo-server` command."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

import click
import platformdirs

from bcemo_formats.system.terminals import set_up_streams
from bcemo_server.commands.backups import backup, restore
from bcemo_server.commands.tokens import tokens
from bcemo_server.errors import RefusalError
from bcemo_server.transport.exposure import secured, web_address, web_origin
from bcemo_server.transport.options import USUAL_HTTP_PORT, Options
from bcemo_server.transport.processes.starting import starter

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_MOST_USUAL_WINDOWS_WORKERS = 64  # More would leave the page few of the event loop's sockets.


def _core_count() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    if sys.platform == "win32":
        return min(os.cpu_count() or 1, _MOST_USUAL_WINDOWS_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _default_database() -> str:
    return f"sqlite:///{platformdirs.user_data_path('bcemo', appauthor=False) / 'runs.db'}"


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        set_up_streams()
        # Or on Windows, click would take a $ or % in a database's password for a variable.
        return super().main(*arguments, windows_expand_args=False, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RefusalError as error:
            raise click.ClickException(": ".join(filter(None, [str(error), error.cause]))) from None


@click.group(
    cls=_Commands,
    commands=[tokens, backup, restore],
    invoke_without_command=True,
    context_settings={"auto_envvar_prefix": "BCEMO", "show_default": True},
)
@click.option("--host", default="127.0.0.1", show_envvar=True, help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=50051,
    show_envvar=True,
    help="The gRPC port; 0 takes a free one.",
)
@click.option(
    "--http-port",
    type=click.IntRange(0, 65535),
    show_default=f"{USUAL_HTTP_PORT}, or a free one if that is taken",
    show_envvar=True,
    help="The port of the page and of the JSON API; 0 takes a free one.",
)
@click.option(
    "--http/--no-http",
    default=True,
    show_envvar=True,
    help="Whether to serve the page and the JSON API.",
)
@click.option(
    "--public-url",
    type=web_address,
    metavar="URL",
    show_envvar=True,
    help="Where people reach the page, such as through a proxy. Links to runs begin with it.",
)
@click.option(
    "--allow-origin",
    type=web_origin,
    metavar="ORIGIN",
    multiple=True,
    show_envvar=True,
    help="A site whose pages may call the JSON API and embed the page. Repeatable.",
)
@click.option(
    "--database",
    metavar="URL",
    default=_default_database,
    show_default="runs.db in your data directory",
    show_envvar=True,
    help="A URL, such as sqlite:///runs.db or postgresql://user@host/name.",
)
@click.option(
    "--no-auth",
    is_flag=True,
    show_envvar=True,
    help="Take calls without a token, from every user of this machine. Only on loopback.",
)
@click.option(
    "--tls-certificate",
    type=_FILE,
    show_envvar=True,
    help="A PEM certificate chain. With it, the gRPC and HTTP ports speak only TLS.",
)
@click.option("--tls-key", type=_FILE, show_envvar=True, help="The certificate's PEM key.")
@click.option(
    "--metrics-port",
    type=click.IntRange(0, 65535),
    show_envvar=True,
    help="A port for /metrics, /healthz and /livez, in plain HTTP and with no token.",
)
@click.option(
    "--max-calls",
    type=click.IntRange(1),
    default=10_000,
    show_envvar=True,
    help="The most calls and streams to have open at once.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    default=lambda: max(2, _core_count()),
    show_default="one for each core, and at least 2",
    show_envvar=True,
    help="How many calls to compute at once. Long work has further processes.",
)
@click.option(
    "--exit-with-stdin",
    is_flag=True,
    show_envvar=True,
    help="Stop when standard input ends: for a server that must not outlive its parent.",
)
@click.version_option(package_name="bcemo")
def main(host: str, **flags: Any) -> None:
    """Serves bcemo over gRPC and HTTP.

    BCEMO_TOKEN is the operator's token, and is required unless the host is a loopback address.
    Without it the server makes a token, which only your own bcemo commands and programs find.
    """
    if click.get_current_context().invoked_subcommand:
        return
    token = os.environ.get("BCEMO_TOKEN", "").strip()
    options = Options(host=host.strip("[]"), token=token, **flags)
    if bool(options.tls_certificate) != bool(options.tls_key):
        raise click.ClickException("--tls-certificate and --tls-key must be given together")
    options = secured(options)
    starter.prepare()
    gc.disable()  # Imports make little garbage, so collecting meanwhile would only slow start-up.
    # structlog imports rich if it can, which is slow, for tracebacks that these logs do not use.
    sys.modules["rich"] = None  # type: ignore[assignment]
    # Imported only now, while the job processes' imports are done on another core.
    import asyncio

    from bcemo_server.transport.event_loop import new_loop
    from bcemo_server.transport.lifecycle import serve

    gc.freeze()
    gc.enable()
    with asyncio.Runner(loop_factory=new_loop) as runner:
        runner.run(serve(options))
