"""A run's pictures. Its state holds only their ids, so they slow no other call."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from bcemo_server.store.database import Database
from bcemo_server.store.tables import pictures

LINK = "text/uri-list"  # The media type of a picture that is only an address.

_OF_RUN = pictures.c.run_id == sa.bindparam("run", type_=sa.Text)
_FIND = sa.select(pictures.c.id, pictures.c.media_type, pictures.c.content).where(
    _OF_RUN, pictures.c.id == sa.bindparam("key", type_=sa.Text)
)
_ANY = sa.select(pictures.c.id).where(_OF_RUN).limit(1)
_BYTES = sa.select(sa.func.sum(sa.func.length(pictures.c.content))).where(_OF_RUN)
# As text, since SQLAlchemy has ON CONFLICT only for one database at a time.
_ADD = sa.text(
    "INSERT INTO pictures (run_id, id, media_type, content)"
    " SELECT id, :id, :media_type, :content FROM runs WHERE id = :run ON CONFLICT DO NOTHING"
).bindparams(sa.bindparam("content", type_=sa.LargeBinary))


class StoredPicture(NamedTuple):
    id: str
    media_type: str
    content: bytes


class PictureStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, run_id: str, picture_id: str) -> StoredPicture | None:
        with self._database.reading() as connection:
            row = connection.execute(_FIND, {"run": run_id, "key": picture_id}).first()
        return None if row is None else StoredPicture(*row)

    def has_any(self, run_id: str) -> bool:
        with self._database.reading() as connection:
            return connection.scalar(_ANY, {"run": run_id}) is not None

    def byte_count(self, run_id: str) -> int:
        with self._database.reading() as connection:
            return int(connection.scalar(_BYTES, {"run": run_id}) or 0)

    def add(self, run_id: str, added: Sequence[StoredPicture]) -> None:
        """Call it before the change that names them. Adding a picture again changes nothing."""
        if added:
            with self._database.writing(size_of(added)) as connection:
                add_pictures(connection, run_id, added)


def add_pictures(connection: sa.Connection, run_id: str, added: Sequence[StoredPicture]) -> None:
    if added:
        connection.execute(_ADD, [{"run": run_id, **picture._asdict()} for picture in added])


def size_of(added: Sequence[StoredPicture]) -> int:
    return sum(len(picture.content) for picture in added)
