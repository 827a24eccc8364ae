"""A solution's picture, and the one that a worker returns with its result."""

import io
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bcemo.v1.evaluation_service_pb2 import EvaluationResult
from bcemo_client.errors import InvalidInputError
from bcemo_client.files import files_in
from bcemo_client.printing import printable
from bcemo_formats.pictures.sources import PictureReader, is_path, refusal_attribute

_log = logging.getLogger("bcemo_client")

_read_file = files_in(Path())

PICTURE = "picture"  # Its key in a worker's outcome.


@dataclass(frozen=True)
class Picture:
    """Either an image of that media type, or the `link` that the run's owner gave in its place."""

    content: bytes = field(repr=False)
    media_type: str
    link: str


def with_picture_read(outcome: Any) -> Any:
    """For the process that evaluated it, since a file may be on that machine alone, or be reused.

    A picture that cannot be read is left as it is, for `attach_picture` to complain of.
    """
    if not isinstance(outcome, Mapping) or (source := outcome.get(PICTURE)) is None:
        return outcome
    with suppress(InvalidInputError):
        return {**outcome, PICTURE: _read_file(str(source)) if is_path(source) else _drawn(source)}
    return outcome


def attach_picture(message: EvaluationResult, source: object) -> None:
    """A bad picture never costs its result, which may have taken hours."""
    try:
        if picture := PictureReader(_read_file).read(_drawn(source)):
            message.picture.CopyFrom(picture)
    except InvalidInputError as error:
        cause = "a worker cannot link to one" if error.reason == "PICTURE_LINKED" else str(error)
        _log.warning("Candidate %s keeps no picture: %s", message.candidate_id, printable(cause))
        message.attributes.update(refusal_attribute(printable(cause)))


def _drawn(source: Any) -> Any:
    """A Matplotlib figure as the bytes of a PNG file, and anything else as it is."""
    if not hasattr(source, "savefig"):
        return source
    try:
        source.savefig(file := io.BytesIO(), format="png")
    except Exception as error:  # Such as a label that Matplotlib cannot set.
        raise InvalidInputError(f"the figure cannot be drawn: {error}") from None
    return file.getvalue()
