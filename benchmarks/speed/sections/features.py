"""Calls on tables, groups and simulators, in milliseconds at the usual size / at ten times that.

They are timed as the RPCs are. The usual table has 2,000 rows of grades, targets and gaps, and ten
answers. The usual group has 5 members with three answers each, and is read after one more answer.
The usual simulator has 6 variables and 30 results, under the surrogate strategy.
"""

from benchmarks.speed.feature_scene import FEATURES, FeatureScene
from benchmarks.speed.sections.calls import print_calls


def report() -> None:
    print_calls("Feature", FeatureScene, FEATURES)
