"""Peak resident memory, as Linux records it for each process."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def family(pid: int) -> list[int]:
    """The process and its descendants."""
    found = [pid]
    for member in found:
        with suppress(OSError):  # It has just ended.
            for children in Path(f"/proc/{member}/task").glob("*/children"):
                found += map(int, children.read_text().split())
    return found


def peak_megabytes(pids: Iterable[int]) -> float:
    """Of the largest."""
    kilobytes = [0]
    for pid in pids:
        with suppress(OSError):
            kilobytes += map(int, re.findall(r"VmHWM:\s*(\d+)", _file(pid, "status").read_text()))
    return max(kilobytes) / 1024


def forget_peaks(pids: Iterable[int]) -> None:
    for pid in pids:
        _file(pid, "clear_refs").write_text("5")


def _file(pid: int, name: str) -> Path:
    return Path(f"/proc/{pid}/{name}")
