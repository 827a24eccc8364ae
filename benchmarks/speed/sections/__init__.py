"""Each has a `report`, which prints its table below its docstring."""
