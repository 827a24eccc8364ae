"""Models that the search was never tuned on. Whoever tunes it should not read or run them."""

from benchmarks.models.catalogue import by_name
from benchmarks.models.held_out import continuous, discrete, linear

HELD_OUT = by_name(
    linear.melt_shop(),
    linear.roster(),
    linear.lot_sizing(),
    continuous.water_network(),
    continuous.stock_policy(),
    continuous.crane_move(),
    continuous.index_tracking(),
    discrete.paint_line(),
    discrete.pumping_main(),
)
