"""Pictures: from messages to what is stored, and back."""

import hashlib
import re
from collections.abc import Sequence

from bcemo.v1 import problem_pb2 as pb
from bcemo.v1.run_service_pb2 import GetPictureResponse
from bcemo_formats.errors import InvalidInputError
from bcemo_formats.pictures.sources import decode_data_url
from bcemo_server.errors import invalid, over_quota, quoted, within
from bcemo_server.service.validation import quotas
from bcemo_server.store.runs.pictures import LINK, StoredPicture

# Browsers block plain http in a secure page, and a name and password in the address of an image.
_LINK = re.compile(r"https://[^\s/@\x00-\x1f]+(/[^\x00-\x1f]*)?", re.I)


def picture_id(message: pb.Picture) -> str:
    """A digest of the picture as it was given, so that rows share one. Empty for no picture."""
    given = message.SerializeToString()
    return hashlib.blake2b(given, digest_size=12).hexdigest() if given else ""


class PictureIntake:
    """The pictures of one request, within the quotas. `stored_bytes` are the run's so far."""

    def __init__(self, stored_bytes: int = 0) -> None:
        self._by_id: dict[str, StoredPicture] = {}
        self._bytes, self._pixels = stored_bytes, 0

    def pictures(self) -> list[StoredPicture]:
        return list(self._by_id.values())

    def take(self, message: pb.Picture) -> str:
        """Returns its `picture_id`."""
        if (name := picture_id(message)) and name not in self._by_id:
            picture = StoredPicture(name, *self._read(message))
            if (total := self._bytes + len(picture.content)) > quotas.PICTURE_BYTES:
                raise over_quota("", "bytes of pictures in the run", total, quotas.PICTURE_BYTES)
            self._by_id[name], self._bytes = picture, total
        return name

    def _read(self, message: pb.Picture) -> tuple[str, bytes]:
        if message.HasField("link"):
            return LINK, _checked_link(message.link).encode()
        from bcemo_formats.pictures.preparing import prepare  # Most runs need no Pillow.

        if self._pixels > quotas.PICTURE_PIXELS:
            what = "pixels of pictures to shrink in one request"
            raise over_quota("", what, self._pixels, quotas.PICTURE_PIXELS)
        try:
            is_url = message.HasField("data_url")
            prepared = prepare(decode_data_url(message.data_url) if is_url else message.content)
        except InvalidInputError as error:
            raise invalid("", str(error), error.reason or "INVALID_FIELD") from None
        self._pixels += prepared.decoded_pixels
        return prepared.media_type, prepared.content


def read_row_pictures(
    field: str, rows: Sequence[pb.Row], stored_bytes: int = 0
) -> list[StoredPicture]:
    intake = PictureIntake(stored_bytes)
    for i, row in enumerate(rows):
        if row.HasField("picture"):
            with within(f"{field}[{i}].picture"):
                intake.take(row.picture)
    return intake.pictures()


def picture_message(picture: StoredPicture) -> GetPictureResponse:
    if picture.media_type == LINK:
        return GetPictureResponse(link=picture.content.decode())
    return GetPictureResponse(media_type=picture.media_type, content=picture.content)


def _checked_link(link: str) -> str:
    if len(link) > quotas.LINK_LENGTH:
        raise over_quota("link", "characters", len(link), quotas.LINK_LENGTH)
    if not _LINK.fullmatch(link):
        raise invalid("link", f"must be an https address without a password, not {quoted(link)}")
    return link
