"""A simulator in any language: a program that reads a design as JSON and prints its results."""

import json
import os
import re
import tempfile
import threading
from typing import IO, Any

from bcemo_client.errors import InvalidInputError
from bcemo_client.models.simulators.candidates import Design, Failure, Outcome
from bcemo_formats.system.processes import ProcessTree, describe_exit
from bcemo_formats.system.terminals import decode_output, read_command

_OUTPUT_BYTES = 1 << 20  # Only this much of the end of a program's output is read.
_QUOTED_CHARACTERS = 300  # How much of the output's end a failure quotes.
_OBJECT_START = re.compile(r"^[ \t]*(?=\{)", re.MULTILINE)
_ACTIVE_IN_BATCH_FILES = re.compile(r"[&|<>^%!()]")


class Program:
    """Runs `command` once for each design, with no shell. Threads may call it at once."""

    def __init__(self, command: str, timeout: float | None = None) -> None:
        try:
            self._name, found = read_command(command)
        except ValueError as error:
            raise InvalidInputError(f"cannot read the command: {error}") from None
        if found is None:
            raise InvalidInputError(f'"{self._name}" is not a program that can be run from here')
        self._command, self._timeout = found, timeout
        self._running: set[ProcessTree] = set()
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
            return _failure(f"the program {describe_exit(status)}", error_text or printed)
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
            for processes in self._running:
                processes.kill()

    def _run(self, design: Design, output: IO[bytes], errors: IO[bytes]) -> int | None:
        """The program's exit status, or None if it timed out."""
        # On Windows, no timeout would end the writing to a pipe that the program does not read.
        with tempfile.TemporaryFile() as given:
            given.write(json.dumps(design).encode() + b"\n")
            given.seek(0)
            environment = _environment(design)
            processes = self._start(stdin=given, stdout=output, stderr=errors, env=environment)
            try:
                return processes.wait(self._timeout)
            finally:
                with self._lock:
                    self._running.remove(processes)

    def _start(self, **options: Any) -> ProcessTree:
        with self._lock:
            if self._is_closed:
                raise InvalidInputError("the program has been closed")
            try:
                # Ctrl-C does not reach it, or its death would count as a failed design.
                processes = ProcessTree(self._command, **options)
            except OSError as error:
                raise InvalidInputError(f"cannot run {self._name}: {error.strerror}") from None
            self._running.add(processes)
        return processes


def _environment(design: Design) -> dict[str, str]:
    """The inactive variables go here, since one more key in the design could break a program."""
    inherited = {name: value for name, value in os.environ.items() if name != "BCEMO_TOKEN"}
    inactive = json.dumps(getattr(design, "inactive", ()))
    # A .bat file reads a variable's value as code. JSON's escapes keep a name as text there.
    escaped = _ACTIVE_IN_BATCH_FILES.sub(lambda sign: f"\\u{ord(sign[0]):04x}", inactive)
    return inherited | {"BCEMO_INACTIVE": escaped}


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
    return decode_output(file.read()).strip()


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
