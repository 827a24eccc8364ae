"""How well the Bayesian learner predicts real people's choices from their other ones."""

import csv
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bcemo_server.arrays import Floats, column_bounds
from bcemo_server.engine.randomness import for_learning
from bcemo_server.preferences.answers import Best, Feedback
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.bayesian.likelihood import Likelihood
from benchmarks.common import print_table

OBJECTIVES = ("price", "time", "change", "comfort")
PREDICTED, FEWEST_KNOWN = 3, 6  # Of each person's choices.
_CONFIDENCE_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


def histories(path: Path) -> Iterator[tuple[int, list[Feedback]]]:
    """Each person's number and choices, on the range of the journeys that they were shown."""
    rows = csv.DictReader(path.read_text().splitlines())
    for person, group in itertools.groupby(rows, lambda row: int(row["person"])):
        choices = list(group)
        shown = np.array(
            [[[row[f"{name}_{side}"] for name in OBJECTIVES] for side in "AB"] for row in choices],
            float,
        )
        bounds, answers = (
            column_bounds(np.concatenate(shown)),
            ("AB".index(c["choice"]) for c in choices),
        )
        yield (
            person,
            [Feedback(Best(a), pair, bounds) for a, pair in zip(answers, shown, strict=True)],
        )


def predictions(person: int, history: Sequence[Feedback]) -> Floats:
    """The chance that the learner gave to each of the last choices."""
    learner = BayesianSettings().start().rebuilt(history[:-PREDICTED], for_learning(person))
    likelihood = Likelihood(history[-PREDICTED:], learner.posterior.scale)
    return np.exp(likelihood.log_likelihoods(learner.value_model.particles)).mean(axis=1)


def pooled_predictions(people: Sequence[Sequence[Feedback]]) -> Floats:
    """The same chances, from one linear logit that is fitted to everyone's earlier choices."""

    def gaps(part: slice) -> Floats:
        """The chosen journey less the other."""
        choices = (feedback for history in people for feedback in history[part])
        return np.array(
            [f.objectives[f.answer.place] - f.objectives[1 - f.answer.place] for f in choices]
        )

    known, predicted = gaps(slice(-PREDICTED)), gaps(slice(-PREDICTED, None))
    spreads, model = known.std(axis=0), LogisticRegression(fit_intercept=False)
    model.fit(np.r_[-known, known] / spreads, np.repeat([0, 1], len(known)))
    return model.predict_proba(predicted / spreads)[:, 1].reshape(-1, PREDICTED)


def report(path: Path) -> None:
    """For the people with odd numbers, since the prior was fitted to the others."""
    people = {n: h for n, h in histories(path) if n % 2 and len(h) >= FEWEST_KNOWN + PREDICTED}
    rng = np.random.default_rng(0)
    shuffled = {n: [h[i] for i in rng.permutation(len(h))] for n, h in people.items()}
    for title, ordered in {"The last three": people, "Three at random": shuffled}.items():
        chances = np.array(list(itertools.starmap(predictions, ordered.items())))
        models = {"Bayesian": chances, "One logit": pooled_predictions(list(ordered.values()))}
        print_table(
            [f"{title}, of {len(people)} people", "Log loss", "Standard error", "Right"],
            ([name, *_scores(each)] for name, each in models.items()),
        )
        print_table(["Chance given", "Choices", "Mean", "Right"], _calibration(chances))


def _scores(chances: Floats) -> list[str]:
    losses = -np.log(chances).mean(axis=1)
    error = losses.std() / np.sqrt(len(losses))
    return [f"{losses.mean():.3f}", f"{error:.3f}", f"{np.mean(chances > 0.5):.0%}"]


def _calibration(chances: Floats) -> Iterator[list[object]]:
    confidences = np.maximum(chances, 1 - chances)
    for low, high in itertools.pairwise(_CONFIDENCE_EDGES):
        within = (low <= confidences) & (confidences < high)
        shares = confidences[within].mean(), np.mean(chances[within] > 0.5)
        yield [f"{low:.0%} to {high:.0%}", within.sum(), *(f"{share:.0%}" for share in shares)]
