"""Checks the arguments of public calls against their annotations.

Without this, a wrong type would surface far inside protobuf, in words that name no argument.
"""

import functools
import inspect
import numbers
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from itertools import islice
from os import PathLike
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin

from bcemo_client.errors import InvalidInputError
from bcemo_formats.names import quoted

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., Any])

_ITEMS_CHECKED = 100  # Of a list. A caller's mistake is nearly always in every item.
_WORDS: dict[object, str] = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "text",
    NoneType: "None",
    PathLike: "a path",
    Callable: "a function",
    Iterable: "a list",
    Mapping: "a dict",
    timedelta: "a timedelta, such as timedelta(days=7)",
}
_EXAMPLES = {
    "Landscape": "from Landscape.random(...) or load_landscape(path)",
    "Limit": "such as Limit(upper=1680)",
    "Problem": "from load_problem(path), load_table(...) or Problem({...})",
    "Settings": "such as Settings(seed=1)",
    "Worker": "such as Worker(function)",
}


def checked_methods(cls: Class) -> Class:
    for name, member in vars(cls).items():
        is_public = not name.startswith("_") and inspect.isfunction(member)
        if is_public and member.__annotations__.keys() - {"return"}:
            setattr(cls, name, checked(member))
    return cls


def checked(function: Function) -> Function:
    """None stands for a default that is empty."""
    signature = functools.cache(lambda: inspect.signature(function))

    def checked_call(arguments: Any, options: Any) -> Any:
        try:
            bound = signature().bind(*arguments, **options)
        except TypeError:  # Python's own error says it better.
            return function(*arguments, **options)
        for name, value in bound.arguments.items():
            parameter = signature().parameters[name]
            if value is None and not parameter.default:
                bound.arguments[name] = parameter.default
            elif parameter.kind is not parameter.VAR_KEYWORD:
                bound.arguments[name] = check(name, value, parameter.annotation)
        return function(*bound.args, **bound.kwargs)

    def blocking(*arguments: Any, **options: Any) -> Any:
        return checked_call(arguments, options)

    async def awaiting(*arguments: Any, **options: Any) -> Any:
        return await checked_call(arguments, options)

    wrapper = awaiting if inspect.iscoroutinefunction(function) else blocking
    return cast(Function, functools.wraps(function)(wrapper))


def check(path: str, value: Any, annotation: Any) -> Any:
    """Returns the value, but an iterable as a list, since reading it may have used it up."""
    if Any in (kinds := _alternatives(annotation)):
        return value
    kind = next((kind for kind in kinds if _fits(value, kind)), None)
    if kind is None:
        wanted = " or ".join(dict.fromkeys(_in_words(k) for k in kinds if k is not NoneType))
        advice = "; give its id" * (str in kinds and hasattr(value, "id"))
        message = f"{path} must be {wanted}, not {described(value)}{advice}"
        raise InvalidInputError(message, "INVALID_FIELD", path)
    if get_origin(kind) is Mapping:
        key_kind, item_kind = get_args(kind)
        for key, item in islice(value.items(), _ITEMS_CHECKED):
            check(f"a key of {path}", key, key_kind)
            _check_item(f"{path}[{quoted(str(key))}]", item, item_kind)
    elif get_origin(kind) is Iterable:
        items = list(value)
        for i, item in enumerate(items[:_ITEMS_CHECKED]):
            items[i] = _check_item(f"{path}[{i}]", item, *get_args(kind))
        return items
    return value


def described(value: object) -> str:
    if isinstance(value, str):
        return quoted(value)
    if value is None or isinstance(value, numbers.Number):
        return str(value)
    return _with_article(type(value).__name__)


def _check_item(path: str, item: object, annotation: Any) -> object:
    """Figures are left to their readers, which know their objective and take more spellings."""
    return item if float in _alternatives(annotation) else check(path, item, annotation)


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    is_union = get_origin(annotation) in (Union, UnionType)
    return get_args(annotation) if is_union else (annotation,)


def _fits(value: Any, annotation: Any) -> bool:
    kind = get_origin(annotation) or annotation
    if kind is Literal:  # Its reader lists the choices, and takes more spellings of them.
        return isinstance(value, str)
    if kind is inspect.Parameter.empty or not isinstance(kind, type):
        return True
    if kind is bool:  # NumPy's is no number.
        return type(value).__name__.startswith("bool") or (type(value) is int and value in (0, 1))
    if kind in (int, float):
        is_number = isinstance(value, numbers.Integral if kind is int else numbers.Real)
        return is_number and not isinstance(value, bool) and value == value
    if kind is Iterable and isinstance(value, str | bytes | Mapping):
        return False
    return isinstance(value, kind)


def _in_words(annotation: Any) -> str:
    kind = get_origin(annotation) or annotation
    if kind is Literal:
        return " or ".join(map(quoted, get_args(annotation)))
    example = f", {_EXAMPLES[kind.__name__]}" if kind.__name__ in _EXAMPLES else ""
    return _WORDS.get(kind) or _with_article(kind.__name__) + example


def _with_article(name: str) -> str:
    return f"an {name}" if name[0] in "AEIOUaeiou" else f"a {name}"
