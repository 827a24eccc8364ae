"""The learners. Settings are what a run is created with; their `start()` gives the `Learner`."""

from bcemo_server.preferences.bayesian import Bayesian, BayesianSettings
from bcemo_server.preferences.svm_rank import SvmRank, SvmRankReport, SvmRankSettings

LearnerSettings = BayesianSettings | SvmRankSettings
StoredLearner = Bayesian | SvmRank
LearnerReport = SvmRankReport
