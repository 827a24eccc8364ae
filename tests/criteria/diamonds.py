"""A small, invented table with every kind of criterion."""

from pathlib import Path

import numpy as np

RINGS = Path(__file__).parent / "rings.toml"
CUTS = ["Fair", "Good", "Very Good", "Ideal"]
OBJECTIVES = [
    {"name": "price", "unit": "$", "direction": "DIRECTION_MINIMIZE"},
    {"name": "cut", "grades": CUTS},
    {"name": "depth", "unit": "%", "target": 61.5},
]
NAN = float("nan")
ROWS = {
    "Ada": [900, 3, 61.4],
    "Bea": [901, 3, 61.6],
    "Cleo": [500, 1, 63.0],
    "Dora": [400, 0, 58.0],
    "Edie": [450, 2, NAN],
    "Fay": [NAN, 3, 61.5],
    "Gia": [300, NAN, 64.0],
}


def diamonds(rows=ROWS, objectives=OBJECTIVES, keep_gaps=True):
    listed = [
        {"label": str(label), "objectives": ["NaN" if v != v else v for v in values]}
        for label, values in rows.items()
    ]
    return {"table": {"objectives": objectives, "rows": listed, "keep_gaps": keep_gaps}}


def priced_diamonds(count=300, seed=1):
    """Each grade costs about 100 more, and each point nearer the ideal depth about 30."""
    rng = np.random.default_rng(seed)
    cuts, depths = rng.integers(4, size=count), rng.normal(61.5, 1.5, count).round(1)
    prices = (500 + 100 * cuts - 30 * abs(depths - 61.5) + rng.normal(0, 30, count)).round()
    return diamonds(dict(enumerate(np.column_stack((prices, cuts, depths)).tolist())))


def worth_with(worths):
    """A simulated taste, in dollars, for which the cuts are worth these shares of 300."""
    return lambda z: 300 * worths[int(z["cut"])] - z["price"] - 40 * abs(z["depth"] - 61.5)


SHEET = """Name,SKU,Price ($),Cut,Depth,Insured,Shop
Ada,A1,900,Ideal,61.4,yes,North
Bea,B2,800,Fair,61.6,no,North
Cleo,C3,500,Good,63,yes,South
Dora,D4,400,Good,58,no,South
"""
# Sorted anew, with a new row, a new price, one row gone, and one more that the filter leaves out.
EDITED = """Name,SKU,Price ($),Cut,Depth,Insured,Shop
Edie,E5,450,Very Good,62,yes,East
Cleo,C3,480,Good,63,yes,South
Fay,F6,100,Fair,61.5,yes,East
Ada,A1,900,Ideal,61.4,yes,North
"""
COLUMNS = {"minimize": "price", "maximize": "insured", "grades": {"cut": CUTS}}
COLUMNS |= {"target": {"depth": 61.125}, "where": "cut != Fair", "label": "name"}
