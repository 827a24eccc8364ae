"""The simulators that may be tuned on. `held_out` has the others."""

from benchmarks.simulators.catalogue import engineering, synthetic, tuning

SIMULATORS = {
    simulator.name: simulator
    for simulator in (*engineering.SIMULATORS, *synthetic.SIMULATORS, tuning.CLASSIFIER)
}
