"""Expands a formula or external problem's `data`, `sheets` and `labels`."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bcemo.v1.problem_pb2 import Data
from bcemo_formats.documents import as_list, invalid, is_list, key_for
from bcemo_formats.problem_files.model_data.arrays import read_data
from bcemo_formats.problem_files.model_data.labels import LabelLists
from bcemo_formats.problem_files.model_data.sheets import SheetReader, Surroundings

_BETWEEN_AXES = " / "  # As in "Ann / Monday".
# Of all a problem's labels and choices, once they are written out. A run could hold no more.
_MOST_CHARACTERS = 2_000_000

Entry = dict[str, Any]


def expand(model: Mapping[str, Any], around: Surroundings, path: str) -> tuple[Entry, list[Data]]:
    """The model without `sheets` and `data` and with every label written out, and its data."""
    model, lists = dict(model), LabelLists(around.warn)
    sheets, written = (model.pop(key_for(model, name), None) for name in ("sheets", "data"))
    entries = [*_entries(model, "variables", path), *_entries(model, "definitions", path)]
    for entry, entry_path in entries:
        for labels, origin in _written_lists(entry, entry_path):
            lists.add_written(labels, origin)
    data = [] if sheets is None else SheetReader(around, lists).read(sheets, f"{path}.sheets")
    data += [] if written is None else read_data(written, lists, f"{path}.data")
    writer = _LabelWriter(lists)
    for entry, entry_path in entries:
        writer.write(entry, entry_path)
    return model, data


def _entries(model: Entry, name: str, path: str) -> list[tuple[Entry, str]]:
    """Replaces a list's entries by copies, and returns those. `read_document` refuses the rest."""
    if not is_list(model.get(key := key_for(model, name))):
        return []
    model[key] = [dict(item) if isinstance(item, Mapping) else item for item in model[key]]
    found = ((item, f"{path}.{name}[{i}]") for i, item in enumerate(model[key]))
    return [(item, item_path) for item, item_path in found if isinstance(item, dict)]


def _get(entry: Any, name: str) -> Any:
    return entry.get(key_for(entry, name)) if isinstance(entry, Mapping) else None


def _set(entry: Entry, name: str, value: Any, inside: str = "") -> None:
    if inside:
        entry[key_for(entry, inside)] = entry = dict(_get(entry, inside))
    entry[key_for(entry, name)] = value


def _written_lists(entry: Entry, path: str) -> Iterator[tuple[list[str], str]]:
    if is_list(labels := _get(entry, "labels")):
        _set(entry, "labels", as_list(labels))  # An iterator could be read only once.
    for axis in _axes(_get(entry, "labels"), f"{path}.labels"):
        if not isinstance(axis, str):
            yield axis, f"{path}.labels"
    if is_list(choices := _get(_get(entry, "categorical"), "choices")):
        _set(entry, "choices", choices := as_list(choices), "categorical")
        yield list(map(str, choices)), f"{path}.categorical.choices"


def _axes(labels: Any, path: str) -> list[str | list[str]]:
    """For each axis, its labels or the name of a sheet's."""
    if isinstance(labels, Mapping):
        axes = [_get(labels, "rows"), _get(labels, "columns")]
        if len(labels) != len(axes) or any(axis is None for axis in axes):
            raise invalid(path, 'must be such as { rows = "person", columns = ["am", "pm"] }')
    elif is_list(labels):
        axes = labels if any(map(is_list, labels)) else [labels] if labels else []
    else:
        axes = [] if labels is None else [labels]
    return [_texts(axis, path) if is_list(axis) else str(axis) for axis in axes]


def _texts(labels: Any, path: str) -> list[str]:
    labels = as_list(labels)
    if any(label is None or isinstance(label, bool | Mapping | list) for label in labels):
        raise invalid(path, "each label must be text in quotes")
    return list(map(str, labels))


class _LabelWriter:
    def __init__(self, lists: LabelLists) -> None:
        self._lists = lists
        self._characters = 0

    def write(self, entry: Entry, path: str) -> None:
        """Writes out the labels and choices, and the count or size that the labels imply."""
        if isinstance(choices := _get(_get(entry, "categorical"), "choices"), str):
            listed = self._product([choices], f"{path}.categorical.choices")
            _set(entry, "choices", listed, "categorical")
        domain = "permutation" if isinstance(_get(entry, "permutation"), Mapping) else ""
        key, holder = ("size", _get(entry, domain)) if domain else ("count", entry)
        length, length_path = _get(holder, key), ".".join(filter(None, (path, domain, key)))
        labels = self._product(_axes(_get(entry, "labels"), f"{path}.labels"), f"{path}.labels")
        if isinstance(length, str) and any(map(str.isalpha, length)):
            counted = self._product([length], length_path)
            labels = labels or counted
            _set(entry, key, len(counted), domain)
        elif labels and length is None and _get(entry, "formula") is None:
            _set(entry, key, len(labels), domain)
        if labels:
            _set(entry, "labels", labels)

    def _product(self, axes: Sequence[str | list[str]], path: str) -> list[str]:
        """A label for each element of an array with these axes, in row-major order."""
        lists = [self._lists.named(axis, path) if isinstance(axis, str) else axis for axis in axes]
        count = math.prod(map(len, lists)) if lists else 0
        self._characters += sum(count + count // len(x) * sum(map(len, x)) for x in lists if x)
        if self._characters > _MOST_CHARACTERS:
            raise invalid(path, f"the problem's labels have over {_MOST_CHARACTERS:,} characters")
        return list(map(_BETWEEN_AXES.join, itertools.product(*lists))) if count else []
