"""Real people as one panel: their held-out choices, predicted by bcemo and by a mixed logit."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from bcemo_client import Client, Problem, Run, Settings
from bcemo_server.arrays import Floats
from bcemo_server.preferences.answers import Feedback
from benchmarks.common import print_table
from benchmarks.groups import mixed_logit
from benchmarks.learning import travellers
from benchmarks.learning.travellers import FEWEST_KNOWN, OBJECTIVES, PREDICTED

History = Sequence[Feedback]


def report(client: Client, path: Path, seed: int, last: bool) -> None:
    people = {n: h for n, h in travellers.histories(path) if len(h) >= FEWEST_KNOWN + PREDICTED}
    if not last:
        rng = np.random.default_rng(seed)
        people = {n: [h[i] for i in rng.permutation(len(h))] for n, h in people.items()}
    gaps = list(map(_gaps, people.values()))
    chances = {
        "Mixed logit": mixed_logit.predictions(
            [own[:-PREDICTED] for own in gaps], [own[-PREDICTED:] for own in gaps]
        ),
        "bcemo, as one panel": _panel_predictions(client, list(people.values()), seed),
        "bcemo, each alone": np.array([travellers.predictions(*one) for one in people.items()]),
    }
    losses = {name: -np.log(each).mean(axis=1) for name, each in chances.items()}
    is_odd = np.array(list(people)) % 2 == 1  # The default prior was fitted to the others.
    headings = [f"All {len(people)}", "Less the mixed logit", f"The {is_odd.sum()} odd", "Less"]
    print_table(
        ["Log loss", *headings],
        ([name, *_cells(own, losses["Mixed logit"], is_odd)] for name, own in losses.items()),
    )


def _cells(losses: Floats, peers: Floats, is_odd: Floats) -> Iterator[str]:
    for people in (slice(None), is_odd):
        excess = (losses - peers)[people]
        yield f"{losses[people].mean():.3f}"
        yield f"{excess.mean():+.3f} ± {excess.std() / np.sqrt(len(excess)):.3f}"


def _gaps(history: History) -> Floats:
    return np.array(
        [f.objectives[1 - f.answer.place] - f.objectives[f.answer.place] for f in history]
    )


def _panel_predictions(client: Client, people: Sequence[History], seed: int) -> Floats:
    """The table holds the journeys of the known choices. People give theirs one after another."""
    known = np.concatenate([f.objectives for history in people for f in history[:-PREDICTED]])
    objectives = [{"name": name, "direction": "minimize"} for name in OBJECTIVES]
    rows = [{"objectives": row} for row in np.unique(known, axis=0).tolist()]
    problem = Problem({"table": {"objectives": objectives, "rows": rows}})
    names = list(map(str, range(len(people))))
    run = client.create_run(problem, Settings(seed=seed), participants=names)
    views = list(zip(map(run.participant, names), people, strict=True))
    for view, history in views:
        for choice in history[:-PREDICTED]:
            view.volunteer.observe(_options(choice), choice.answer.place)
    return np.array([_chances(view, history[-PREDICTED:]) for view, history in views])


def _chances(view: Run, choices: History) -> list[float]:
    return [view.score_options(_options(one))[one.answer.place].chance for one in choices]


def _options(choice: Feedback) -> list[dict[str, float]]:
    return [dict(zip(OBJECTIVES, row, strict=True)) for row in choice.objectives.tolist()]
