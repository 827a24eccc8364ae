"""The entry point of the `bcemo` command."""

import sys

from bcemo_client.cli.interrupts import INTERRUPTED, interrupt_deferred


def main() -> None:
    try:
        with interrupt_deferred():
            from bcemo_client.cli.commands.group import bcemo
        # Or click would put file names for a * and variables for a $ or %, even in quotes.
        bcemo(windows_expand_args=False)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
