"""What a use case is given beside its request."""

from dataclasses import dataclass, field

from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.state import RunState
from bcemo_server.identities import Grant
from bcemo_server.service.calls import Continuation
from bcemo_server.service.repository import Repository


@dataclass(frozen=True)
class Call:
    runs: Repository
    grant: Grant
    minting_key: bytes = field(repr=False)
    resumed: Continuation | None  # What this call's previous slice returned.

    def participant(self, state: RunState) -> Participant:
        """The one whom the caller acts for. In a group, `runs` shows only their own run."""
        return state.sole_participant
