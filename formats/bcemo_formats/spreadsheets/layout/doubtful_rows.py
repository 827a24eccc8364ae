"""How the reader speaks of a row that may be no option, and of the ways to settle that."""

from collections.abc import Sequence

from bcemo_formats.names import quoted
from bcemo_formats.spreadsheets.contract import Doubt, Option, Remark, RemarkKind, Reply, TableError


def cited(number: int, name: str) -> str:
    return f"row {number}" + (f" ({quoted(name)})" if name else "")


def left_out(kind: RemarkKind, number: int, name: str, finding: str) -> Remark:
    """`finding` reads on from the row's name."""
    row = cited(number, name)
    replies = [Reply("No, leave it out", {}), _keeping(number)]
    return Remark(
        kind, f"{row} {finding} and is left out", number, _doubt(number, row, finding, replies)
    )


def kept(number: int, name: str, finding: str) -> Remark:
    row = cited(number, name)
    replies = [Reply("Yes, keep it", {}), _skipping(number)]
    doubt = _doubt(number, row, finding, replies)
    return Remark(RemarkKind.SUSPECTED_SUMMARY_KEPT, f"{row} {finding}; it is kept", number, doubt)


def unclear(number: int, name: str, finding: str) -> TableError:
    row = cited(number, name)
    return TableError(
        lambda named: (
            f"{row} {finding}; leave it out with {named(Option.SKIP)} {number} or, "
            f"if it is an option, give {named(Option.INCLUDE)} {number}"
        ),
        Option.SKIP,
        _doubt(number, row, finding, [_skipping(number), _keeping(number)]),
    )


def _doubt(number: int, row: str, finding: str, replies: Sequence[Reply]) -> Doubt:
    return Doubt(f"row {number}", f"R{row[1:]} {finding}. Is it an option?", replies)


def _keeping(number: int) -> Reply:
    return Reply("Yes, keep it", {"include": [str(number)]})


def _skipping(number: int) -> Reply:
    return Reply("No, leave it out", {"skip": [str(number)]})
