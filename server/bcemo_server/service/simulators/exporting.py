"""An external run's evaluations as the lines of a CSV file, or as a workbook."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bcemo.v1 import evaluation_service_pb2 as pb
from bcemo_formats.exports import csv_lines
from bcemo_formats.exports.columns import Column
from bcemo_formats.exports.evaluations import RunEvaluation, evaluation_columns
from bcemo_formats.exports.sheet_files import workbook
from bcemo_server.errors import Code, RefusalError
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.service.messages import paging
from bcemo_server.service.validation import quotas

_PAGE_CELLS = 100_000  # Of a CSV. They take a fraction of a second to write.
_OWN_COLUMNS = 12


class Sheet:
    def __init__(self, schema: ProblemSchema, attributes: Sequence[str]) -> None:
        self._schema, self._attributes = schema, attributes
        self._constraints = [constraint.name for constraint in schema.constraints]
        sections = schema.variables, schema.objectives, schema.constraints, attributes
        self._width = _OWN_COLUMNS + sum(map(len, sections))

    def csv_page(self, messages: Iterator[pb.Evaluation], is_first: bool) -> tuple[str, int]:
        """As many lines as suit one reply, and how many evaluations they hold."""
        page = paging.fitting(islice(messages, max(_PAGE_CELLS // self._width, 1)))
        columns = self._columns(page)
        heading = csv_lines.heading_line(columns) if is_first else b""
        lines = csv_lines.row_lines(columns)
        size = len(heading) + sum(map(len, lines))
        while lines and size > quotas.EXPORT_BYTES:
            size -= len(lines.pop())
        if size > quotas.EXPORT_BYTES or (page and not lines):
            raise _too_large("a line of the CSV is too long for a reply", "LINE_TOO_LONG")
        return b"".join((heading, *lines)).decode(), len(lines)

    def workbook(self, messages: Iterator[pb.Evaluation], count: int) -> bytes:
        if count * self._width <= quotas.WORKBOOK_CELLS:
            content = workbook({"Evaluations": self._columns(list(messages))})
            if len(content) <= quotas.EXPORT_BYTES:
                return content
        raise _too_large("the workbook is too large for a reply", "WORKBOOK_TOO_LARGE")

    def _columns(self, messages: Sequence[pb.Evaluation]) -> list[Column]:
        rows = [
            RunEvaluation.from_message(one, self._schema, self._constraints) for one in messages
        ]
        return evaluation_columns(rows, self._schema, self._constraints, self._attributes)


def _too_large(what: str, reason: str) -> RefusalError:
    advice = "`bcemo evaluations --output` can write it"
    return RefusalError(Code.FAILED_PRECONDITION, reason, f"{what}; {advice}")
