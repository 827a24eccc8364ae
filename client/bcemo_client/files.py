"""Reads the files that a problem or a result names."""

from collections.abc import Callable
from pathlib import Path

from bcemo_client.errors import InvalidInputError
from bcemo_formats.system.files import leads_off_machine


def files_in(folder: Path) -> Callable[[str], bytes]:
    def read(name: str) -> bytes:
        path = folder / name.replace("\\", "/")  # The problem may have been written on Windows.
        try:
            if leads_off_machine(folder, path):
                raise ValueError("it is a device or on another machine; copy it, or map its drive")
            return path.read_bytes()
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InvalidInputError(f"cannot read {path}: {cause}", "MISSING_FILE") from None

    return read
