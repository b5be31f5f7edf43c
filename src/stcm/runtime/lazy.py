"""Attributes that are computed on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property` without the lock by which, in Python 3.11, all instances wait for each other."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return cast(Value, self)
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value
