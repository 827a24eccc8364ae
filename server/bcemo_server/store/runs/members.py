"""What the run's own store needs of a group's members: to add them, and to read their tastes."""

from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.engine.people.roster import Group
from bcemo_server.engine.people.voice import Voice
from bcemo_server.preferences.kinds import StoredLearner
from bcemo_server.store.encoding import decode, encode
from bcemo_server.store.records import Loaded, Member, Part
from bcemo_server.store.tables import members

_IDS_AT_ONCE = 500

_row = members.c
_OF_RUN = _row.run_id == sa.bindparam("run", type_=sa.Text)
_STAMPS = (
    sa.select(_row.id, _row.voice_stamp)
    .where(_OF_RUN, _row.voice_stamp.is_not(None))
    .order_by(_row.number)
)
_VOICES = sa.select(_row.id, _row.voice_stamp, _row.display_name, _row.weight, _row.voice).where(
    _OF_RUN, _row.id.in_(sa.bindparam("ids", expanding=True))
)


class Taste(Struct, frozen=True):
    """The part of a `Voice` that the member's answers decide."""

    reliability: float
    learner: StoredLearner


def add(connection: sa.Connection, run_id: str, added: Sequence[Member]) -> None:
    if added:
        rows = [{"run_id": run_id, "id": one.id, **columns(one)} for one in added]
        connection.execute(members.insert(), rows)


def columns(member: Member) -> dict[str, object]:
    names = "number", "display_name", "weight", "revision", "update_time"
    return {name: getattr(member, name) for name in names} | {"outline": encode(member.outline)}


def with_voices(connection: sa.Connection, loaded: Loaded, earlier: Loaded | None) -> Loaded:
    """A group's run with its members' tastes, of which it reads only those that have changed."""
    if loaded is earlier or loaded.record.roster is None:
        return loaded
    key, known = {"run": loaded.record.id}, earlier.voices if earlier else {}
    stamps = connection.execute(_STAMPS, key).all()
    found = {n: known[n] for n, stamp in stamps if n in known and known[n].stamp == stamp}
    missing = [name for name, _ in stamps if name not in found]
    for start in range(0, len(missing), _IDS_AT_ONCE):
        for row in connection.execute(_VOICES, key | {"ids": missing[start:][:_IDS_AT_ONCE]}):
            taste = decode(row.voice, Taste)
            voice = Voice(row.id, row.display_name, row.weight, taste.reliability, taste.learner)
            found[row.id] = Part(row.voice_stamp, voice)
    group = Group(loaded.record.roster, tuple(found[name].value for name, _ in stamps))
    return replace(loaded, state=replace(loaded.state, group=group), voices=found)
