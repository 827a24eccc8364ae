"""Makes blocking methods of the client's coroutines. `channels` explains why that works."""

import functools
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from typing import Any, Concatenate, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Shown = TypeVar("Shown")
Method = Callable[Concatenate[Any, Arguments], Result]


def drive(coroutine: Coroutine[Any, Any, Result]) -> Result:
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: Result = end.value
        return result
    raise RuntimeError("the blocking client awaited something that needs an event loop")


def blocking(method: Method[Arguments, Coroutine[Any, Any, Result]]) -> Method[Arguments, Result]:
    """`method`, for a class that keeps the asyncio object in `_inner`."""
    return converted(method, drive)


def converted(
    method: Method[Arguments, Result], convert: Callable[[Result], Shown]
) -> Method[Arguments, Shown]:
    @functools.wraps(method)
    def wrapper(self: Any, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Shown:
        return convert(method(self._inner, *arguments, **options))

    return wrapper


def iterate(items: AsyncGenerator[Result, None]) -> Generator[Result, None, None]:
    try:
        while True:
            yield drive(items.asend(None))
    except StopAsyncIteration:
        return
    finally:
        drive(items.aclose())
