"""The pictures of a table's rows in a problem file, or in plain data of the same shape."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from bcemo_formats.documents import invalid, is_list, key_for
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import plain
from bcemo_formats.pictures.sources import PictureReader


def with_pictures(table: Mapping[str, Any], read_file: Callable[[str], bytes]) -> Mapping[str, Any]:
    """The table, with the image itself wherever a row gives its picture as a path or as bytes."""
    if not is_list(rows := table.get(rows_key := key_for(table, "rows"), "")):
        return table
    reader, rows = PictureReader(read_file), list(rows)
    is_picture = cache(lambda key: plain(str(key)) == "picture")
    for i, row in enumerate(rows):
        for key in filter(is_picture, row) if isinstance(row, Mapping) else ():
            if not isinstance(row[key], Mapping | None):
                try:
                    picture = reader.read(row[key])
                except InvalidInputError as error:
                    raise _at_row(error, i) from None
                rows[i] = {**row, key: picture and {"content": picture.content}}
    return {**table, rows_key: rows}


def _at_row(error: InvalidInputError, index: int) -> InvalidInputError:
    way = ', as in {link = "https://..."}' * (error.reason == "PICTURE_LINKED")
    return invalid(f"problem.table.rows[{index}].picture", f"{error}{way}")
