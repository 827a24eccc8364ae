"""Problems written as formulas, which are parsed here and never run as Python."""

from bcemo_server.problems.formula.problem import Data, Definition, FormulaProblem, FormulaSpec

__all__ = ["Data", "Definition", "FormulaProblem", "FormulaSpec"]
