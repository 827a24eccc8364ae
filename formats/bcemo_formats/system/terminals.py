"""Commands as people type and paste them, and the encodings of what programs print."""

import io
import locale
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

_WINDOWS_PROGRAM = re.compile(r'\s*(?:"([^"]*)"|([^\s"]*))(\s.*|)', re.DOTALL)
_PLAIN_ON_WINDOWS = re.compile(r"[\w.:/-]+")
# To the Command Prompt or to PowerShell, which takes curly quotes for quotes. Letters are safe.
_ACTIVE_IN_QUOTES = re.compile(r'[^ -~\w]|["%!$`\\]')


def read_command(typed: str) -> tuple[str, str | list[str] | None]:
    """The program's name, and what `Popen` needs to run it, or None if there is no such program.

    Raises ValueError for a quote that is not closed.
    """
    if sys.platform == "win32":
        # Each program splits its own arguments there, so they are passed on as they were typed.
        if not (parts := _WINDOWS_PROGRAM.fullmatch(typed)):
            raise ValueError("put the program's whole path between two double quotes")
        name = parts[1] or parts[2] or ""
        # Left to itself, Windows would find no .bat file, nor a virtual environment's python.exe.
        found = shutil.which(name)
        return name, found and f'"{Path(found).absolute()}"{parts[3]}'
    words = shlex.split(typed) or [""]
    return words[0], words if shutil.which(words[0]) else None


def write_command(words: list[str]) -> str:
    """Ids and addresses, quoted so that the user's shell takes them as text."""
    if sys.platform == "win32":
        # Its two shells share no way to escape a character. No real id or address needs one.
        return " ".join(
            word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{_ACTIVE_IN_QUOTES.sub("?", word)}"'
            for word in words
        )
    return shlex.join(words)


def decode_output(printed: bytes) -> str:
    """Each line as UTF-8 or else in the system's encoding, which on Windows is a code page."""
    return "\n".join(map(_decode_line, printed.splitlines())).removeprefix("\ufeff")


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode(locale.getencoding(), errors="replace")


def set_up_streams() -> None:
    """A letter that the output's encoding lacks shows as "?", and is no error."""
    # Windows' console has every letter, but its pipes and files get a code page that has few.
    wants_utf8 = sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ
    for stream, errors in (sys.stdout, "replace"), (sys.stderr, "backslashreplace"):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if wants_utf8 else None, errors=errors)
