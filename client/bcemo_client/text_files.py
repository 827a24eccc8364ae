"""The text of a file, however it was saved."""

import io
import logging
from pathlib import Path

from bcemo_client.errors import InvalidInputError

log = logging.getLogger("bcemo_client")

# A few accents among numbers cannot tell one code page from the next, so only one is on offer.
_CODE_PAGE = "cp1252"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", _CODE_PAGE)


def read_text(path: Path, encoding: str | None = None) -> str:
    import chardet  # Here, so that a command that reads no file starts sooner.

    content = path.read_bytes()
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
    if name == _CODE_PAGE and not encoding and not text.isascii():
        log.warning("%s: read as Windows-1252; if letters look wrong, save it as UTF-8.", path)
    return text.removeprefix("\N{BYTE ORDER MARK}")
