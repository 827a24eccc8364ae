"""The report as a file."""

from collections import Counter
from collections.abc import Iterator

from bcemo.v1 import report_pb2 as pb
from bcemo.v1.run_service_pb2 import GetPictureResponse
from bcemo_formats.exports.report_html import as_html
from bcemo_server.errors import invalid
from bcemo_server.service.messages.pictures import picture_message
from bcemo_server.service.validation import quotas
from bcemo_server.store.runs.pictures import PictureStore

# Enough for a photograph of each solution compared, or three of the largest SVG images. In base64
# they leave half of a reply for the text.
_PICTURE_BYTES = 1_500_000


def report_file(report: pb.Report, kind: int, run_id: str, store: PictureStore) -> bytes:
    pictures = dict(_pictures(report, run_id, store))
    if kind == pb.REPORT_FORMAT_HTML:
        page = as_html(report, pictures)
        return page if len(page) <= quotas.PAGE_BYTES else as_html(report, {})
    if kind != pb.REPORT_FORMAT_XLSX:
        raise invalid("format", f"must be REPORT_FORMAT_HTML or REPORT_FORMAT_XLSX, not {kind}")
    from bcemo_formats.exports.sheet_files import workbook  # Few calls need its library.

    return workbook({}, report, pictures)


def _pictures(
    report: pb.Report, run_id: str, store: PictureStore
) -> Iterator[tuple[str, GetPictureResponse]]:
    """In the report's order, as many as fit. One that is shown twice takes its room twice."""
    uses = Counter(
        block.picture.picture_id
        for section in report.sections
        for block in section.blocks
        if block.HasField("picture")
    )
    room = _PICTURE_BYTES
    for picture_id, count in uses.items():
        picture = store.find(run_id, picture_id)
        if picture and count * len(picture.content) <= room:
            room -= count * len(picture.content)
            yield picture_id, picture_message(picture)
