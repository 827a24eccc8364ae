"""The entry point of the `bcemo` command."""

import sys

INTERRUPTED = 130


def main() -> None:
    try:
        from bcemo_client.cli.commands import bcemo  # Here, so that Ctrl-C is quiet from the start.

        bcemo()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
