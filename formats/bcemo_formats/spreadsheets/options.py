"""Reads a table's options from plain data: keywords in Python, flags, or keys of a problem file."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

from bcemo_formats.documents import as_list, is_list
from bcemo_formats.names import hint, plain, quoted
from bcemo_formats.spreadsheets.cells.words import split_list
from bcemo_formats.spreadsheets.contract import Condition, TableError, TableOptions
from bcemo_formats.spreadsheets.sheets import cell_text


def read_options(given: Mapping[str, Any]) -> TableOptions:
    """None is the same as absent, and one entry may stand for a list. Raises TableError."""
    keys = {plain(key): key for key in _READERS}
    options = {}
    for typed, value in given.items():
        if (key := keys.get(plain(str(typed)))) is None:
            raise TableError(f"unknown key {quoted(str(typed))}{hint(str(typed), _READERS)}")
        if value is not None:
            options[key] = _READERS[key](key, value)
    return TableOptions(**options)


def _refusal(key: str, wanted: str, value: object) -> TableError:
    return TableError(f"{key} must be {wanted}, not {quoted(str(value))}")


def _listed(value: Any) -> list[Any]:
    return list(as_list(value)) if is_list(value) and not isinstance(value, Condition) else [value]


def _text(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise _refusal(key, "text", value)
    return value


def _name(key: str, value: object) -> str:
    if isinstance(value, Mapping | list):
        raise _refusal(key, "a column's name", value)
    return str(value).strip()  # A DataFrame's columns may be numbered.


def _names(key: str, value: object) -> list[str]:
    return [_name(key, name) for name in _listed(value)]


def _label(key: str, value: object) -> str | list[str]:
    return value if isinstance(value, str) else _names(key, value)


def _flag(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise _refusal(key, "true or false", value)
    return value


def _row_number(key: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise _refusal(key, "a row's number, or 0 for none", value)
    return int(value)


def _ranges(_: str, value: object) -> list[str]:
    return list(map(str, _listed(value)))


def _conditions(key: str, value: object) -> list[str | Condition]:
    return [item if isinstance(item, Condition) else _text(key, item) for item in _listed(value)]


def _by_column(key: str, value: Any) -> dict[str, Any]:
    """From a mapping, or from pairs, or from texts such as "depth=61.5"."""
    entries: dict[str, Any] = {}
    for item in value.items() if isinstance(value, Mapping) else _listed(value):
        is_pair = isinstance(item, tuple) and len(item) == 2
        name, entry = item if is_pair else _text(key, item).partition("=")[::2]
        if (name := _name(key, name)) in entries:
            raise TableError(f'column "{name}" is named twice; give it one direction')
        entries[name] = entry
    return entries


def _grades(key: str, value: object) -> dict[str, list[str]]:
    return {
        name: split_list(words) if isinstance(words, str) else [*map(cell_text, _listed(words))]
        for name, words in ((n, () if w is None else w) for n, w in _by_column(key, value).items())
    }


def _targets(key: str, value: object) -> dict[str, float | str]:
    return {
        name: float(ideal) if isinstance(ideal, Real) else str(ideal)
        for name, ideal in _by_column(key, value).items()
    }


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("minimize", "maximize", "keep", "hide", "text_as_missing"), _names),
    **dict.fromkeys(("sheet", "decimal", "separator", "encoding"), _text),
    **dict.fromkeys(("skip", "include"), _ranges),
    "grades": _grades,
    "target": _targets,
    "where": _conditions,
    "rows": lambda key, value: ",".join(_ranges(key, value)),
    "label": _label,
    "header": _row_number,
    **dict.fromkeys(("picture", "id"), _name),
    **dict.fromkeys(("keep_gaps", "link_pictures"), _flag),
}
