"""Costly simulators: regret after tens of evaluations, beside Optuna and BoTorch.

They can also be used without a server:

    for simulator in catalogue.SIMULATORS.values():
        problem = Problem(simulator.document())
        outcome = simulator.measure(design, rng)  # Objectives, then constraints. NaN if it fails.
        taste = simulator.taste("chebyshev")  # Or another of tastes.TASTES.
        taste.value(simulator.objectives_of(outcome))
        taste.person(seed).choose([objectives, other_objectives])
        simulator.regret(taste, design)
"""
