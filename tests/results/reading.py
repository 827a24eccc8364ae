"""Runs to report on, and ways to read a report back."""

from html.parser import HTMLParser

import numpy as np

from bcemo_client import Problem, Settings, SvmRank

LEARNERS = {"bayesian": {}, "svm_rank": {"svm_rank": SvmRank()}}


def catalogue(count=40, width=3, seed=0, **more):
    """Invented rows that trade off, with minimised objectives named f0, f1..."""
    values = np.random.default_rng(seed).dirichlet([3] * width, count) * 1000
    values += np.random.default_rng(seed + 1).uniform(0, 60, values.shape)
    rows = [{"label": f"Item {i}", "objectives": row} for i, row in enumerate(values.round(1))]
    objectives = [{"name": f"f{i}", "direction": "min"} for i in range(width)]
    return Problem({"table": {"objectives": objectives, "rows": rows, **more}})


def answered(client, problem, count=5, cost=None, **settings):
    """After `count` answers by a simulated person with convex costs, unless it finishes sooner."""
    run = client.create_run(problem, Settings(seed=1, **settings))
    cost = cost or (lambda s: sum((i + 2) * x**2 for i, x in enumerate(s.objectives.values())))
    for _ in range(count):
        if query := run.next_query():
            query.choose(min(query.solutions, key=cost))
    return run


def tables(report, name):
    blocks = (block for section in report.message.sections for block in section.blocks)
    return [block.table for block in blocks if block.table.id == name]


class Markup(HTMLParser):
    def __init__(self, content):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(content.decode().partition("</head>")[2])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts += [text] if text.strip() else []
