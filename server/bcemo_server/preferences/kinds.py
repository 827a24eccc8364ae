"""The learners. Settings are what a run is created with; their `start()` gives the `Learner`."""

from typing import TYPE_CHECKING

from bcemo_server.preferences.bayesian import Bayesian, BayesianSettings
from bcemo_server.preferences.learner import Learner
from bcemo_server.preferences.svm_rank import SvmRank, SvmRankReport, SvmRankSettings

LearnerSettings = BayesianSettings | SvmRankSettings
StoredLearner = Bayesian | SvmRank
LearnerReport = SvmRankReport

if TYPE_CHECKING:  # Stored data must name its classes, so this is what holds them to the interface.

    def _as_learner(stored: StoredLearner) -> Learner:
        return stored
