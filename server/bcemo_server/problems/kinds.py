"""The kinds of problem. A spec is what is stored; its `build()` gives the `Problem`."""

from bcemo_server.problems.external import ExternalSpec
from bcemo_server.problems.formula import FormulaSpec
from bcemo_server.problems.knapsack import KnapsackSpec
from bcemo_server.problems.landscape import LandscapeSpec
from bcemo_server.problems.suites.benchmark import BenchmarkSpec
from bcemo_server.problems.tables.table import TableSpec

ProblemSpec = FormulaSpec | ExternalSpec | TableSpec | BenchmarkSpec | KnapsackSpec | LandscapeSpec
