"""A small, invented table with every kind of criterion."""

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
        {"label": label, "objectives": ["NaN" if v != v else v for v in values]}
        for label, values in rows.items()
    ]
    return {"table": {"objectives": objectives, "rows": listed, "keep_gaps": keep_gaps}}
