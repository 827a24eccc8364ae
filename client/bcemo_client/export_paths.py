"""The names of an export's files."""

from pathlib import Path

SUFFIXES = (".json", ".csv", ".xlsx")


def written_by(path: Path) -> list[Path]:
    """The files that an export to `path` writes."""
    is_csv = path.suffix.lower() == ".csv"
    return [path, path.with_stem(f"{path.stem}-answers")] if is_csv else [path]
