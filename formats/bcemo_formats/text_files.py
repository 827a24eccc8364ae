"""The text of a file, however it was saved."""

import io
from typing import NamedTuple

from bcemo_formats.errors import InvalidInputError

# A few accents among numbers cannot tell one code page from the next, so only one is on offer.
_CODE_PAGE = "cp1252"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", _CODE_PAGE)
_DOUBT = "read as Windows-1252; if letters look wrong, save it as UTF-8"


class Decoded(NamedTuple):
    text: str
    warning: str


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    import chardet  # Here, so that a command that reads no file starts sooner.

    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS, compat_names=False
    )
    name = encoding or found["encoding"] or "utf-8"
    try:
        text = io.TextIOWrapper(io.BytesIO(content), name).read()
    except UnicodeError:
        raise InvalidInputError(f"is not {name} text; save it as UTF-8") from None
    except LookupError:
        raise InvalidInputError(f'there is no encoding "{name}"; try one such as cp1250') from None
    is_guess = name == _CODE_PAGE and not encoding and not text.isascii()
    return Decoded(text.removeprefix("\N{BYTE ORDER MARK}"), _DOUBT if is_guess else "")
