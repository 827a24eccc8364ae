"""Showing things in a notebook. It needs no package of Jupyter's."""
