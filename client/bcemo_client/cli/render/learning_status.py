"""How well the answers pin down the result, as the server has judged it."""

from rich.console import Console

from bcemo_client.models.views import RunInfo

_HEADINGS = {
    "nothing_learned": "nothing learned yet",
    "open": "still open",
    "taking_shape": "taking shape",
    "nearly_settled": "nearly clear",
    "settled": "clear",
    "inconsistent": "unclear, since your answers contradict each other",
}


def heading(info: RunInfo) -> str | None:
    """It speaks of the taste, since answers cannot settle a search."""
    words = _HEADINGS.get(info.learning_status or "")
    return words and f"Your taste: {words}."


def show_learning(info: RunInfo, out: Console) -> None:
    if info.learning_status == "nothing_learned":
        out.print("No preference was learned, so this is the most balanced solution.")
    elif info.learning_status == "no_choice" and len(info.objectives) > 1:
        found = " found" if info.variables else ""
        out.print(f"Your taste plays no part: nothing{found} is better on any objective.")
    elif words := heading(info):
        if info.no_longer_settled:
            words += " It seemed clear when the questions ended, but no longer does."
        out.print(words, style="bold yellow" if info.learning_status == "inconsistent" else "")
