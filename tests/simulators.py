"""Simulators for other processes to import, so this module loads nothing slow."""

import os


def values(x, y, *_):
    """Its front is x in [0, 1] at y = 0."""
    return [x * x + y / 10, x - y / 10]


def simulate(design):
    return dict(zip(("cost", "gain"), values(*design.values()), strict=True))


def crash(_):
    os._exit(1)
