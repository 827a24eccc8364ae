"""Problems written as formulas, which are parsed here and never run as Python."""

from bcemo_server.problems.formula.problem import Definition, FormulaSpec

__all__ = ["Definition", "FormulaSpec"]
