"""A run's labels, typed as KEY=VALUE."""

from collections.abc import Callable, Iterable
from typing import Any

import click

from bcemo_client.printing import printable


def read_labels(_context: object, _parameter: object, texts: Iterable[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals) or key in labels:
            rule = "give each key once, as in team=design"
            raise click.BadParameter(f'cannot use "{printable(text)}"; {rule}')
        labels[key] = value
    return labels


def run_labels(purpose: str) -> Callable[[Any], Any]:
    """It is not --label, which names a column of a table."""
    return click.option(
        "--run-label",
        "run_labels",
        multiple=True,
        metavar="KEY=VALUE",
        callback=read_labels,
        help=f"{purpose} Repeatable.",
    )
