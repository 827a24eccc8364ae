"""The learners. Settings are what a run is created with; their `start()` gives the `Learner`."""

from bcemo_server.preferences.svm_rank import SvmRank, SvmRankReport, SvmRankSettings

LearnerSettings = SvmRankSettings
StoredLearner = SvmRank
LearnerReport = SvmRankReport
