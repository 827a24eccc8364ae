"""The multi-objective NM-landscapes of Santana, Mendiburu and Lozano. Values are maximised."""
