"""Support vector ranking, the learner that BC-EMO was published with."""

from bcemo_server.preferences.svm_rank.learner import SvmRank, SvmRankReport, SvmRankSettings

__all__ = ["SvmRank", "SvmRankReport", "SvmRankSettings"]
