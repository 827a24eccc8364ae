"""ReadProblemFile."""

from collections.abc import Mapping
from pathlib import PurePath, PureWindowsPath

from bcemo.v1.run_service_pb2 import ReadProblemFileRequest, ReadProblemFileResponse
from bcemo_formats import problem_files, text_files
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.model_data.sheets import Surroundings
from bcemo_formats.spreadsheets.reading import is_workbook
from bcemo_formats.spreadsheets.workbook_size import check_workbook
from bcemo_server.errors import invalid, over_quota, quoted
from bcemo_server.service.context import Call
from bcemo_server.service.validation import checks, quotas

_MOST_WARNINGS = 10


def read_problem_file(_: Call, request: ReadProblemFileRequest) -> ReadProblemFileResponse:
    name, field = PurePath(checks.text("name", request.name)), "name"
    try:
        problem_files.check_name(name)
        field = "content"
        text, warning = text_files.decode(request.content)
        warnings = [warning] if warning else []
        around = Surroundings(_SentFiles(request.files).read, warnings.append)
        read = problem_files.parse_problem(name, text, around)
    except (InvalidInputError, UnicodeError) as error:  # JSON can spell half a character.
        raise invalid(field, str(error), "INVALID_FILE") from None
    reply = ReadProblemFileResponse(request=read, warning=". ".join(warnings[:_MOST_WARNINGS]))
    if (size := reply.ByteSize()) > quotas.PAGE_BYTES:
        raise over_quota("content", "bytes as a request", size, quotas.PAGE_BYTES)
    return reply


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
        if is_workbook(path):
            check_workbook(self._files[key])
        return self._files[key]
