"""A property that is worked out once for each object."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """Python 3.11's own has one lock for all objects, so a slow one in a thread would stall every other."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out

    def __get__(self, owner: object, kind: object = None) -> Value:
        value = vars(owner)[self._work_out.__name__] = self._work_out(owner)
        return value
