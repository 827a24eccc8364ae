"""Data that is written in the problem: numbers, nested lists, NumPy arrays, Series, DataFrames."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from bcemo.v1.problem_pb2 import Data
from bcemo_formats.documents import as_list, invalid, is_list, read_document, read_number
from bcemo_formats.problem_files.model_data.labels import LabelLists

_MOST_AXES = 32  # As in NumPy.


class Array(NamedTuple):
    shape: Sequence[int]
    values: Sequence[float]  # In row-major order.


def read_data(data: Any, lists: LabelLists, path: str) -> list[Data]:
    """`data` is a list of `Data` messages, arrays by name, or a DataFrame of named columns."""
    if hasattr(data, "columns"):
        data = {name: data[name] for name in data.columns}
    if isinstance(data, Mapping):
        return [_named(str(name), value, lists, f"{path}.{name}") for name, value in data.items()]
    if not is_list(data):
        raise invalid(path, "must be a table of names and values, such as { price = [3, 5] }")
    return [read_document(entry, Data(), f"{path}[{i}]") for i, entry in enumerate(data)]


def _named(name: str, value: Any, lists: LabelLists, path: str) -> Data:
    if isinstance(value, Mapping):
        if "file" in value:
            raise invalid(path, 'a spreadsheet goes in "sheets", beside "data"')
        return read_document({"name": name, **value}, Data(), path)
    shape, values = read_array(_in_label_order(value, lists, path), path)
    return Data(name=name, shape=shape, values=values)


def _in_label_order(value: Any, lists: LabelLists, path: str) -> Any:
    """A pandas object with text for an index, or for columns, in the order of those labels."""
    for axis, labels in enumerate(map(list, getattr(value, "axes", ()))):
        if labels and all(isinstance(label, str) for label in labels):
            value = value.take(lists.align(labels, path), axis=axis)
    return value


def read_array(value: Any, path: str) -> Array:
    """A number, or nested lists of numbers in which the lists of one depth are equally long."""
    first, shape = (value := as_list(value)), list[int]()
    while is_list(first):
        if not first or len(shape) == _MOST_AXES:
            raise invalid(
                path + "[0]" * len(shape), "is nested too deeply" if first else "is empty"
            )
        shape.append(len(first))
        first = as_list(first[0])
    return Array(shape, list(_numbers(value, shape, path, path)))


def _numbers(value: Any, shape: Sequence[int], path: str, first_path: str) -> Iterable[float]:
    """`first_path` is that of the first entry at this depth, which has set the shape."""
    if not shape:
        return [_number(value, path)]
    items = as_list(value)
    if not is_list(items) or len(items) != shape[0]:
        found = f"has {len(items)}" if is_list(items) else "is no list"
        raise invalid(path, f"{found}, but {first_path} has {shape[0]} values")
    if len(shape) == 1:
        return (_number(item, f"{path}[{i}]") for i, item in enumerate(items))
    return (
        number
        for i, item in enumerate(items)
        for number in _numbers(item, shape[1:], f"{path}[{i}]", f"{first_path}[0]")
    )


def _number(value: Any, path: str) -> float:
    value = value if type(value) is float else as_list(value)
    number = float(value) if isinstance(value, bool) else read_number(value, False, path)
    if not math.isfinite(number):
        raise invalid(path, "has no value" if math.isnan(number) else "is infinite")
    return number
