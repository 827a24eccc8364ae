"""EvaluateLandscape and AnalyzeLandscape."""

import hashlib
from collections.abc import Iterator

import numpy as np
from cachetools import LRUCache, cached

from bcemo.v1 import landscape_pb2
from bcemo.v1 import landscape_service_pb2 as pb
from bcemo_server.errors import invalid, over_quota, within
from bcemo_server.landscapes.analysis import Analysis
from bcemo_server.landscapes.boltzmann import Boltzmann, Normalization
from bcemo_server.landscapes.enumeration import bits
from bcemo_server.landscapes.evaluation import Evaluator
from bcemo_server.landscapes.terms import Landscape
from bcemo_server.service.context import Call
from bcemo_server.service.messages.problems.landscapes import (
    explicit_message,
    read_landscape,
    read_solutions,
    read_variable_count,
    solution_texts,
)
from bcemo_server.service.validation import checks, quotas

_NORMALIZATIONS: dict[int, Normalization] = {
    pb.NORMALIZATION_UNSPECIFIED: "min_max",
    pb.NORMALIZATION_MIN_MAX: "min_max",
    pb.NORMALIZATION_MAXIMUM: "maximum",
    pb.NORMALIZATION_NONE: "none",
}
_CACHED_TERMS = 1_000_000


def evaluate_landscape(
    _: Call, request: pb.EvaluateLandscapeRequest
) -> pb.EvaluateLandscapeResponse:
    with within("landscape"):
        landscape, evaluator = _prepared(request.landscape)
    _check_batch(landscape, len(request.solutions), request.include_terms)
    solutions = read_solutions("solutions[{}]", request.solutions[:], landscape.variable_count)
    response = pb.EvaluateLandscapeResponse()
    for values, maximum in zip(evaluator.values(solutions), evaluator.maxima, strict=True):
        response.objectives.add(maximum=maximum).values.extend(values.tolist())
    if request.include_terms:
        response.landscape.CopyFrom(explicit_message(landscape))
    return response


def analyze_landscape(_: Call, request: pb.AnalyzeLandscapeRequest) -> pb.AnalyzeLandscapeResponse:
    temperature = request.temperature if request.HasField("temperature") else 1.0
    if not temperature > 0:
        raise invalid("temperature", f"must be above 0, not {temperature}")
    if request.normalization not in _NORMALIZATIONS:
        raise invalid("normalization", f"must be one of {', '.join(pb.Normalization.keys())}")
    _check_analysis(request)
    with within("landscape"):
        landscape = read_landscape(request.landscape)
        analysis = Analysis(landscape, temperature, _NORMALIZATIONS[request.normalization])
    size, factorized_size = len(analysis.pareto_set), len(analysis.factorized_pareto_set)
    shared = analysis.shared_count()
    listed = analysis.pareto_set[: quotas.LISTED_PARETO_SET]
    return pb.AnalyzeLandscapeResponse(
        pareto_set_size=size,
        pareto_set=solution_texts(bits(listed, landscape.variable_count)),
        objectives=map(_objective_analysis, analysis.distributions),
        correlations=(
            pb.ObjectiveCorrelation(first=first, second=second, correlation=correlation)
            for (first, second), correlation in analysis.correlations().items()
        ),
        factorized_pareto_set=pb.FactorizedParetoSet(
            size=factorized_size,
            shared_size=shared,
            kept_fraction=shared / size,
            jaccard_index=shared / (size + factorized_size - shared),
        ),
        points=_points(analysis, request.max_points) if request.max_points else (),
    )


# An optimiser sends the same landscape with every batch.
@cached(
    LRUCache(_CACHED_TERMS, getsizeof=lambda entry: entry[0].term_count() + 10_000),
    key=lambda message: hashlib.sha256(message.SerializeToString()).digest(),
)
def _prepared(message: landscape_pb2.Landscape) -> tuple[Landscape, Evaluator]:
    landscape = read_landscape(message)
    return landscape, Evaluator(landscape)


def _check_batch(landscape: Landscape, count: int, include_terms: bool) -> None:
    objective_count = len(landscape.objectives)
    room = quotas.PAGE_BYTES
    if include_terms:
        index_bytes = 1 if landscape.variable_count <= 128 else 2
        size = 13 * landscape.term_count() + index_bytes * landscape.factor_count()
        if (size := size + objective_count * landscape.variable_count) > room:
            raise over_quota("include_terms", "bytes of terms for one reply", size, room)
        room -= size
    most = min(
        room // (8 * objective_count), quotas.BATCH_FACTORS // (landscape.factor_count() + 1)
    )
    if count > most:
        raise over_quota("solutions", "solutions in one batch of this landscape", count, most)


def _check_analysis(request: pb.AnalyzeLandscapeRequest) -> None:
    """Before any term is drawn, so that the refusal is quick."""
    message = request.landscape
    with within("landscape"):
        variable_count = read_variable_count(message)
    count = max(len(message.random.max_orders), len(message.explicit.objectives), 1)
    count = min(count, quotas.OBJECTIVES)
    most = min((quotas.ANALYSED_VALUES // count).bit_length() - 1, quotas.ANALYSED_VARIABLES)
    if variable_count > most:
        what = f"variables for an exact analysis of {count} objective(s)"
        raise over_quota("landscape.variable_count", what, variable_count, most)
    most = quotas.POINT_BYTES // (24 * count + variable_count + 18)
    checks.between("max_points", min(request.max_points, 1 << variable_count), 0, most)


def _objective_analysis(distribution: Boltzmann) -> pb.ObjectiveAnalysis:
    information = distribution.mutual_information
    return pb.ObjectiveAnalysis(
        marginals=distribution.marginals.tolist(),
        kl_divergence=distribution.kl_divergence,
        mean_mutual_information=information.sum() / max(len(information), 1),
        mutual_information=information.tolist(),
        minimum=distribution.minimum,
        maximum=distribution.maximum,
        optimum_probability=distribution.optimum_probability,
    )


def _points(analysis: Analysis, count: int) -> Iterator[pb.LandscapePoint]:
    indices, distributions = analysis.sample(count), analysis.distributions
    columns = {
        "values": [values[indices] for values in analysis.values],
        "probabilities": [d.probabilities(indices) for d in distributions],
        "factorized_probabilities": [d.factorized_probabilities(indices) for d in distributions],
    }
    fields = {name: np.column_stack(column).tolist() for name, column in columns.items()} | {
        "solution": solution_texts(bits(indices, analysis.variable_count)),
        "pareto_optimal": np.isin(indices, analysis.pareto_set).tolist(),
        "factorized_pareto_optimal": np.isin(indices, analysis.factorized_pareto_set).tolist(),
    }
    for row in zip(*fields.values(), strict=True):
        yield pb.LandscapePoint(**dict(zip(fields, row, strict=True)))
