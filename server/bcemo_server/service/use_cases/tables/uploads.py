"""Files that the server reads for a caller: a problem file, or a table to preview or to rank."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath, PureWindowsPath

from bcemo.v1 import run_service_pb2 as pb
from bcemo.v1.table_file_pb2 import TableChoices, TableFile
from bcemo_formats import text_files
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.problem_files import reading
from bcemo_formats.problem_files.model_data.sheets import Surroundings
from bcemo_formats.spreadsheets.contract import UPLOAD, Option, TableError
from bcemo_formats.spreadsheets.preview.previewing import preview
from bcemo_formats.spreadsheets.reading import Reading, read_file
from bcemo_server.errors import invalid, over_quota, quoted, within
from bcemo_server.service.context import Call
from bcemo_server.service.messages.tables.choices import read_choices
from bcemo_server.service.validation import checks, quotas
from bcemo_server.service.validation.time_limit import time_limit

_MOST_WARNINGS = 10


def read_problem_file(_: Call, request: pb.ReadProblemFileRequest) -> pb.ReadProblemFileResponse:
    name, field = PurePath(checks.text("name", request.name)), "name"
    try:
        reading.check_name(name)
        field = "content"
        text, warning = text_files.decode(request.content)
        warnings = [warning] if warning else []
        around = Surroundings(_SentFiles(request.files).read, warnings.append, UPLOAD)
        with time_limit("files", UPLOAD.seconds):
            read = reading.parse_problem(name, text, around)
    except (InvalidInputError, UnicodeError) as error:  # JSON can spell half a character.
        raise invalid(field, str(error), "INVALID_FILE") from None
    reply = pb.ReadProblemFileResponse(request=read, warning=". ".join(warnings[:_MOST_WARNINGS]))
    if (size := reply.ByteSize()) > quotas.PAGE_BYTES:
        raise over_quota("content", "bytes as a request", size, quotas.PAGE_BYTES)
    return reply


def preview_table(_: Call, request: pb.PreviewTableRequest) -> pb.PreviewTableResponse:
    file = request.file
    with _reading("file"):
        name, options = checks.text("name", file.name, required=True), read_choices(file.choices)
        reply = pb.PreviewTableResponse(preview=preview(name, file.content, options, UPLOAD))
    if (size := reply.ByteSize()) > quotas.PAGE_BYTES:
        raise over_quota("file.content", "bytes of headings and words", size, quotas.PAGE_BYTES)
    return reply


def read_table_file(request: pb.CreateRunRequest) -> pb.CreateRunRequest:
    """The problem of the request's `table_file`, and a display name."""
    if request.HasField("problem"):
        raise invalid("table_file", "takes the place of `problem`; give only one of them")
    return read_upload(request.table_file, request.table_file.choices).request


def read_upload(file: TableFile, choices: TableChoices) -> Reading:
    with _reading("table_file"):
        name, options = checks.text("name", file.name, required=True), read_choices(choices)
        checks.count("pictures", file.pictures, quotas.CHOICE_ENTRIES, required=False)
        read_picture = partial(_sent_picture, file.pictures)
        return read_file(name, file.content, options, read_picture, UPLOAD)


def _sent_picture(files: Mapping[str, bytes], path: str) -> bytes:
    if path not in files:
        raise InvalidInputError(f"{quoted(path)} was not sent", "MISSING_FILE")
    return files[path]


@contextmanager
def _reading(field: str) -> Iterator[None]:
    gc.disable()  # Cells hold no cycles, and scanning them would take a third of the time.
    try:
        with within(field), time_limit("content", UPLOAD.seconds):
            yield
    except TableError as error:
        raise invalid(field, error.worded(_as_field), "INVALID_FILE") from None
    finally:
        gc.enable()


def _as_field(option: Option) -> str:
    name = "minimize or maximize" if option is Option.OBJECTIVES else option.name.lower()
    return f"choices.{name}"


class _SentFiles:
    """The spreadsheets in the request. A browser knows their names, but not their folders."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self._paths: dict[str, PurePath] = {}  # The path for which each file has been taken.

    def read(self, path: str) -> bytes:
        parsed = PureWindowsPath(path)  # It takes either kind of slash.
        key = path if path in self._files else parsed.name
        if key not in self._files:
            message = f"the problem reads {quoted(path)}; give that file along with it"
            raise invalid("files", message, "MISSING_FILE")
        if self._paths.setdefault(key, parsed) != parsed:
            raise invalid("files", f"the problem reads two files named {quoted(key)}; rename one")
        return self._files[key]
