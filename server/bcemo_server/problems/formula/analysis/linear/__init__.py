"""Restates formulas as a mixed-integer linear program.

`translation` gives each element of the graph an affine form, with `piecewise`, `products` and
`variables` to make the columns that it needs. `assembly` then writes the rows that matter.
"""
