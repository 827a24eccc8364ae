"""The models, by name. All their data is invented."""

from benchmarks.models.catalogue import (
    equipment,
    finance,
    logistics,
    mechanisms,
    orderings,
    planning,
    power,
    staffing,
)
from benchmarks.models.model import Model


def by_name(*models: Model) -> dict[str, Model]:
    return {model.name: model for model in models}


# The search was tuned on these.
MODELS = by_name(
    # In scalar formulas, with bounds on constraints.
    planning.blend(),
    logistics.shipping(),
    staffing.assignment(),
    power.power_balance(),
    finance.four_funds(),
    mechanisms.linkage(),
    mechanisms.nested_springs(),
    mechanisms.valley(),
    mechanisms.filter_chain(log=False),
    # In the rest of the language.
    mechanisms.filter_chain(log=True),
    planning.production_plan(),
    planning.projects(),
    logistics.congested_shipping(),
    logistics.facility_location(),
    staffing.workload(),
    power.unit_commitment(),
    finance.buy_ins(),
    finance.portfolio(30, cap=0.25),
    finance.portfolio(200, cap=0.05),
    equipment.boom(),
    equipment.cooling(),
    orderings.job_sequence(),
    orderings.layout(),
)
TOURS = by_name(
    *(
        orderings.round_trip(cost, seed)
        for seed, cost in enumerate(("map", "random", "one_way"), 1)
    ),
    orderings.round_trip("one_way", 4),
)
