"""The prior, as a map from independent normal latents to a particle's parameters.

A taste's cost never falls as an objective worsens. It is about 0 at the ideal point and 1 at the
nadir, and is a convex combination of four terms:

- additive: a weighted sum of one increasing curve for each objective;
- Chebyshev: the largest weighted excess of an objective over a reference point;
- ridge: sigmoids of positive combinations of the objectives, which model interactions;
- goal: a penalty for passing a level on an objective, as with a budget or a veto.

Each departure from a weighted sum is exactly zero until its latent passes an onset, and then grows
continuously. As with a spike-and-slab prior, simple tastes keep a high probability, yet a
Metropolis step can move smoothly from one kind of taste to another.

Runs store their latents, so this map is part of the stored format. To change how likely a kind of
taste is, change only the means and standard deviations in `latents`.

The last axis of every array runs over the particles. A constant named `_SD` or `_GAIN` is growth
per unit of latent: of a normal quantity, and of one that starts at an onset.
"""
