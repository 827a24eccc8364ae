"""What an estimated solution's figures rest on."""

from bcemo_server.service.wording.english import counted


def estimate_note(measurement_count: int, has_ranges: bool) -> str:
    if not measurement_count:
        return "Estimated: not yet evaluated"
    measurements = counted(measurement_count, "noisy measurement")
    return f"Estimated from {measurements}" + " and from similar designs" * has_ranges
