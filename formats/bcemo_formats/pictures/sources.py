"""From what a person gives as a picture, in a cell, a problem file or Python, to its message."""

import base64
import binascii
import re
from collections.abc import Callable
from importlib.util import find_spec
from os import PathLike, fspath
from urllib.parse import unquote_to_bytes

from bcemo.v1.problem_pb2 import Picture
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.names import quoted
from bcemo_formats.pictures.sizes import check_bytes

PictureSource = bytes | str | PathLike[str]

_DATA_URL = re.compile(r"data:(?P<kind>[^,]{0,200}),(?P<payload>.*)", re.I | re.S)
_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_SVG_TEXT = re.compile(r"<(\?xml|svg|!)")


class PictureReader:
    """Shrinks images before they are sent, and reads a file once however many rows name it."""

    def __init__(self, read_file: Callable[[str], bytes], allows_links: bool = False) -> None:
        """`read_file` raises InvalidInputError. A web address is refused, unless `allows_links`."""
        self._read_file, self._allows_links = read_file, allows_links
        self._known: dict[str | bytes, Picture] = {}

    def read(self, source: PictureSource) -> Picture | None:
        """From an image's bytes, a file's path, a data URL, SVG text or a web address.

        Blank text gives None. Raises InvalidInputError.
        """
        if not isinstance(source, bytes | str | PathLike):
            kind = type(source).__name__
            raise InvalidInputError(f"a picture is bytes, a path or a data URL, not {kind}")
        key = source if isinstance(source, bytes) else fspath(source).strip()
        if key and key not in self._known:
            self._known[key] = self._picture(key)
        return self._known.get(key)

    def _picture(self, source: str | bytes) -> Picture:
        if isinstance(source, bytes):
            return _prepared(source, "the picture")
        if _SVG_TEXT.match(source):
            return _prepared(source.encode(), "the picture")
        if _DATA_URL.match(source):
            return _prepared(decode_data_url(source), "the picture")
        if is_path(source):
            return _prepared(self._read_file(source), quoted(source))
        if not self._allows_links:
            raise InvalidInputError(
                f"{quoted(source)} is a web address, which every viewer's browser would contact;"
                " give the image's file, or choose to link to pictures",
                "PICTURE_LINKED",
            )
        return Picture(link=source)


def is_path(source: object) -> bool:
    if not isinstance(source, str):
        return isinstance(source, PathLike)
    return not any(kind.match(source.strip()) for kind in (_SVG_TEXT, _DATA_URL, _ADDRESS))


def refusal_attribute(cause: str) -> dict[str, str]:
    """What a worker's result has in place of a picture that could not be stored."""
    return {"picture": f"not stored: {cause}"}


def decode_data_url(url: str) -> bytes:
    """The media type that it claims is ignored. Raises InvalidInputError."""
    if not (parts := _DATA_URL.match(url.strip())):
        raise InvalidInputError('a data URL begins as in "data:image/png;base64,"')
    payload = unquote_to_bytes(parts["payload"])
    try:
        return base64.b64decode(payload + b"==") if "base64" in parts["kind"].lower() else payload
    except binascii.Error:
        raise InvalidInputError("the data URL is cut short, or is not base64") from None


def _prepared(content: bytes, name: str) -> Picture:
    try:
        if not find_spec("PIL"):  # The light client leaves checking and shrinking to the server.
            check_bytes(content)
            return Picture(content=content)
        from bcemo_formats.pictures.preparing import prepare  # Most problems need no Pillow.

        return Picture(content=prepare(content).content)
    except InvalidInputError as error:
        raise InvalidInputError(f"{name} {error}", error.reason) from None
