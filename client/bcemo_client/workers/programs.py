"""A simulator in any language: a program that reads a design as JSON and prints its results."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import suppress
from typing import IO, Any

from bcemo_client.errors import InvalidInputError
from bcemo_client.models.candidates import Design, Failure, Outcome

_OUTPUT_BYTES = 1 << 20  # Only this much of the end of a program's output is read.
_QUOTED_CHARACTERS = 300  # How much of the output's end a failure quotes.
_OBJECT_START = re.compile(r"^[ \t]*(?=\{)", re.MULTILINE)


class Program:
    """Runs `command` once for each design, with no shell. Threads may call it at once."""

    def __init__(self, command: str, timeout: float | None = None) -> None:
        try:
            self._words = shlex.split(command)
        except ValueError as error:
            raise InvalidInputError(f"cannot read the command: {error}") from None
        if not self._words or not shutil.which(self._words[0]):
            name = self._words[0] if self._words else ""
            raise InvalidInputError(f'"{name}" is not a program that can be run from here')
        self._timeout = timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_closed = False
        self._lock = threading.Lock()

    def __call__(self, design: Design) -> Outcome:
        # Not pipes, since reading one would wait for any child that the program leaves running.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            status = self._run(design, output, errors)
            printed, error_text = _tail(output), _tail(errors)
        if status is None:
            return Failure(f"the program took more than {self._timeout:g} s")
        if status:
            ending = f"exited with status {status}" if status > 0 else f"died of signal {-status}"
            return _failure(f"the program {ending}", error_text or printed)
        found = _last_object(printed)
        return (
            _failure("the program printed no valid JSON object", printed)
            if found is None
            else found
        )

    def close(self) -> None:
        """Kills whatever is still running."""
        with self._lock:
            self._is_closed = True
            for process in self._running:
                _kill(process)

    def _run(self, design: Design, output: IO[bytes], errors: IO[bytes]) -> int | None:
        """The program's exit status, or None if it timed out."""
        with self._start(_environment(design), output, errors) as process:
            try:
                process.communicate(json.dumps(design).encode() + b"\n", self._timeout)
            except subprocess.TimeoutExpired:
                _kill(process)
                return None
            finally:
                with self._lock:
                    self._running.remove(process)
        return process.returncode

    def _start(
        self, environment: dict[str, str], output: IO[bytes], errors: IO[bytes]
    ) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._is_closed:
                raise InvalidInputError("the program has been closed")
            try:
                # A new session keeps Ctrl-C from killing it, which would count as a failed design.
                process = subprocess.Popen(
                    self._words,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=errors,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                raise InvalidInputError(f"cannot run {self._words[0]}: {error.strerror}") from None
            self._running.add(process)
        return process


def _environment(design: Design) -> dict[str, str]:
    """The inactive variables go here, since one more key in the design could break a program."""
    inherited = {name: value for name, value in os.environ.items() if name != "BCEMO_TOKEN"}
    return inherited | {"BCEMO_INACTIVE": json.dumps(getattr(design, "inactive", ()))}


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
    return file.read().decode("utf-8-sig", errors="replace").strip()


def _failure(what: str, output: str) -> Failure:
    return Failure(f"{what}: {output[-_QUOTED_CHARACTERS:]}" if output else what)


def _last_object(text: str) -> dict[str, Any] | None:
    """The last JSON object that starts a line, so that log lines may come before or after it.

    If that object is malformed the result is None, since an earlier one could be a progress report.
    """
    found, end = None, 0
    while start := _OBJECT_START.search(text, end):
        try:
            found, end = json.JSONDecoder().raw_decode(text, start.end())
        except (ValueError, RecursionError):
            found, end = None, start.end() + 1
    return found
