"""The names of an export's files, and which existing files it may replace."""

import hashlib
import re
import zipfile
from contextlib import suppress
from pathlib import Path

SUFFIXES = (".json", ".csv", ".xlsx")

_HEAD_BYTES = 1 << 20  # How much of a file is read to recognise it.
# How each kind of export begins. A spreadsheet program that has saved one writes TRUE for True.
_TEXT_EXPORT = re.compile(
    rb"\xef\xbb\xbfrank,feasible,front,(score|value),id.*\n(1,(True|False),|\Z)"
    rb"|\xef\xbb\xbfpreference,query,time,retracted,.*\n(p1,\w*,[^,]+,(True|False),|\Z)"
    rb'|\{\n  "run": \{\n    "id": '
)
# A workbook whose times of creation and of modification are equal has not been edited.
_NEVER_SAVED_AGAIN = re.compile(rb"<dcterms:created[^>]*>([^<]+)<.*<dcterms:modified[^>]*>\1<")


def written_by(path: Path) -> list[Path]:
    """The files that an export to `path` may write. Only an external run has evaluations."""
    others = ("answers", "evaluations") if path.suffix.lower() == ".csv" else ()
    return [path, *(path.with_stem(f"{path.stem}-{name}") for name in others)]


def endangered_by(path: Path) -> list[Path]:
    """The existing files that an export to `path` would replace, except our own output."""
    return [file for file in written_by(path) if file.is_file() and not _is_replaceable(file)]


def remember(path: Path) -> None:
    """Records what has just been written, so that any later edit of it is noticed."""
    with suppress(OSError):
        (record := _record_of(path)).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        record.write_text(_digest(path))


def _record_of(path: Path) -> Path:
    import platformdirs  # Here, so that `--help` does not load it.

    name = hashlib.sha256(bytes(path.resolve())).hexdigest()
    return platformdirs.user_state_path("bcemo", appauthor=False) / "exports" / name


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_replaceable(path: Path) -> bool:
    with suppress(OSError):
        return _record_of(path).read_text() == _digest(path)
    return _looks_like_an_export(path)  # With no record, as for one written on another machine.


def _looks_like_an_export(path: Path) -> bool:
    with suppress(OSError, KeyError, zipfile.BadZipFile):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as book:
                sheets = re.findall(rb'<sheet name="([^"]*)"', book.read("xl/workbook.xml"))
                is_unedited = _NEVER_SAVED_AGAIN.search(book.read("docProps/core.xml"))
            return sheets[:2] == [b"Ranking", b"Answers"] and bool(is_unedited)
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
        return not head or bool(_TEXT_EXPORT.match(head))
    return False
