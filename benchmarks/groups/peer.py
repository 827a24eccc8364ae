"""One BoTorch model for each member, combined by the group's rule."""

import functools
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from botorch.models.pairwise_gp import PairwiseGP

from bcemo_server.arrays import Floats, Indices, unit_scaled
from benchmarks.groups.committees import ANSWERS, RULES, Committee, Judge, Place
from benchmarks.learning import botorch_peer

_DRAWS, _ROWS = 128, 300  # Of a larger front, draws are of the best rows and a spread of the rest.


def regrets(committee: Committee, data: Path) -> dict[str, list[float]]:
    """Under each rule: of the row that the posterior means favour, and of that which draws do."""
    front, scaled = botorch_peer.options(committee.problem, data, committee.number())
    shared, members = committee._replace(size=0, makeup=""), committee.members(data)
    models, losses = zip(*(_fitted(shared, at, data) for at in committee.places()), strict=True)
    found: dict[str, list[float]] = {"botorch_means": [], "botorch_draws": []}
    for rule, combine in RULES.items():
        judge, means = Judge(committee.problem, members, rule, data), combine(losses, axis=0)
        rows = _shortlist(means, losses)
        torch.manual_seed(committee.number())
        draws = combine([_drawn_losses(model, scaled[rows]) for model in models], axis=0)
        found["botorch_means"].append(judge.regret(front[means.argmin()]))
        found["botorch_draws"].append(judge.regret(front[rows[draws.mean(axis=1).argmin()]]))
    return found


@functools.cache
def _fitted(committee: Committee, place: Place, data: Path) -> tuple[PairwiseGP, Floats]:
    """With each row's loss, from 0 to 1. The directed peer is the better one for one person."""
    front, scaled = botorch_peer.options(committee.problem, data, committee.number())
    person, seed = committee.member(place, data), committee.number(*place)
    fits = botorch_peer.fits(front, scaled, person, seed, directed=True)
    *_, (model, means, _) = itertools.islice(fits, ANSWERS)
    return model, unit_scaled(-means[:, None])[:, 0]


def _shortlist(group: Floats, members: Sequence[Floats]) -> Indices:
    order = group.argsort()
    spread = order[:: 1 + 2 * len(order) // _ROWS] if len(order) > _ROWS else order
    ends = np.argmin(members, axis=1), np.argmax(members, axis=1)
    return np.unique(np.concatenate((order[: _ROWS // 2], spread, *ends)))


def _drawn_losses(model: PairwiseGP, scaled: Floats) -> Floats:
    """(rows, draws)"""
    with torch.no_grad():
        values = model.posterior(torch.from_numpy(scaled)).rsample(torch.Size([_DRAWS]))
    return unit_scaled(-values[..., 0].numpy().T)
