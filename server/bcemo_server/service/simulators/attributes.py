"""Gives an external run's solutions the attributes that their workers returned."""

from msgspec.structs import replace

from bcemo_server.engine.results.standings import Page
from bcemo_server.identities import Role
from bcemo_server.problems.captions import captions, packed
from bcemo_server.service.context import Call
from bcemo_server.store.records import RunRecord


def attributed(call: Call, record: RunRecord, page: Page) -> Page:
    """Only for the owner, since attributes often hold paths and names of the owner's machines."""
    if not (record.schema.external and call.grant.role is Role.OWNER and len(page)):
        return page
    designs = page.solutions.variables
    results = call.runs.store.evaluations.recall(record.id, designs)
    pairs = zip(captions(designs, page.packed_captions), results, strict=True)
    named = (
        replace(caption, attributes=one.attributes) if one else caption for caption, one in pairs
    )
    return replace(page, packed_captions=tuple(map(packed, named)))
