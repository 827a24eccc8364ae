"""The report's content, for programs."""

from dataclasses import dataclass, field

from bcemo.v1 import report_pb2


@dataclass(frozen=True)
class Report:
    """Its wording may change from one version to the next; the ids of its parts do not."""

    message: report_pb2.Report = field(repr=False)

    @property
    def revision(self) -> int:
        """That of the run when the report was written."""
        return self.message.revision

    @property
    def sections(self) -> dict[str, str]:
        """By id, such as "choice": each one's title and prose, without its tables."""
        return {
            section.id: "\n".join([section.title, *filter(None, map(_prose, section.blocks))])
            for section in self.message.sections
        }

    @property
    def picture_ids(self) -> list[str]:
        """Of the pictures that it shows, in their order. `Run.picture` fetches one."""
        blocks = (block for section in self.message.sections for block in section.blocks)
        return [block.picture.picture_id for block in blocks if block.HasField("picture")]

    def table(self, table_id: str) -> list[dict[str, float | str]]:
        """The rows of all tables with that id, such as "comparison", with their cells by heading.

        A figure is its number before rounding. "solution_id" says what a row is about.
        """
        blocks = (block for section in self.message.sections for block in section.blocks)
        return [
            {"solution_id": row.solution_id}
            | dict(zip(block.table.headings, map(_value, row.cells), strict=True))
            for block in blocks
            for row in block.table.rows
            if block.table.id == table_id and row.cells
        ]


def _prose(block: report_pb2.ReportBlock) -> str:
    return block.headline or block.heading or block.paragraph or block.warning or block.note


def _value(cell: report_pb2.ReportCell) -> float | str:
    return cell.number if cell.HasField("number") else cell.text
