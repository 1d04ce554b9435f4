"""A NumPy expression recorded as data, so that the visible check can measure a result.

`np.mean(RESULT[1])` computes nothing. It returns a `Formula` that says "the mean of the second
thing returned", which can be stored and evaluated on any answer later.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

MAX_BROADCAST = 10_000_000
# With these, a small number in an answer could make the grader allocate without bound.
UNBOUNDED = {"bincount", "repeat", "tile", "pad", "resize", "outer", "kron"}


@dataclass(eq=False)
class Formula(NDArrayOperatorsMixin):
    operation: str
    operands: list[Any] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> "Formula":
        if method != "__call__":
            return NotImplemented
        return Formula(ufunc.__name__, list(inputs), options)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> "Formula":
        name = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
        if name in UNBOUNDED:
            raise TypeError(f"np.{name} cannot be used on a result: its size has no bound")
        return Formula(name, list(args), kwargs)

    def __getitem__(self, index: Any) -> "Formula":
        parts = index if isinstance(index, tuple) else (index,)
        recorded = [
            Formula("slice", [part.start, part.stop, part.step])
            if isinstance(part, slice)
            else part
            for part in parts
        ]
        return Formula("item", [self, *recorded])

    def __iter__(self) -> NoReturn:
        raise TypeError("A result's length is not known yet: write RESULT[0], RESULT[1], ...")

    def __bool__(self) -> NoReturn:
        raise TypeError("A result's value is not known yet: use &, | and np.where, not if or and")

    def length(self) -> "Formula":
        return Formula("length", [self])

    def __call__(self, argument: Any) -> Any:
        """Computes a formula of `ARGUMENT`, which can so be passed to an answer as a function."""
        return evaluate(self, {"argument": np.asarray(argument)})


RESULT = Formula("result")  # what the function returns
AGAIN = Formula("again")  # what a second call returns, with the same generator carrying on
EARLIER = Formula("earlier")  # the list of what the suite's earlier calls returned
ARGUMENT = Formula("argument")


def mentions(node: Any, name: str) -> bool:
    if isinstance(node, Formula):
        return node.operation == name or mentions([*node.operands, *node.options.values()], name)
    return isinstance(node, list | tuple) and any(mentions(entry, name) for entry in node)


def evaluate(node: Any, values: dict[Any, Any]) -> Any:
    """Computes a formula from its leaves in `values`, where it keeps each part for reuse."""
    if type(node) is not Formula:
        nested = isinstance(node, list | tuple)
        return type(node)([evaluate(entry, values) for entry in node]) if nested else node
    if not node.operands:
        return values[node.operation]
    if (key := id(node)) not in values:
        operands = [evaluate(operand, values) for operand in node.operands]
        options = {name: evaluate(option, values) for name, option in node.options.items()}
        values[key] = _function(node.operation)(*operands, **options)
    return values[key]


@cache
def _function(operation: str) -> Callable[..., Any]:
    special: dict[str, Callable[..., Any]] = {"slice": slice, "length": len, "item": _item}
    if operation.startswith("goodfit."):
        return pkgutil.resolve_name(operation)
    function = special.get(operation) or attrgetter(operation)(np)
    elementwise = isinstance(function, np.ufunc) and function.nin > 1 and not function.signature
    if elementwise or operation in ("where", "isclose", "allclose", "clip"):
        return partial(_without_blowing_up, function)
    return function


def _item(whole: Any, *index: Any) -> Any:
    if len(index) == 1 and isinstance(index[0], int | str | slice):
        return whole[index[0]]
    return np.asarray(whole)[index]


def _without_blowing_up(function: Callable[..., Any], *operands: Any, **options: Any) -> Any:
    """Calls `function`, unless a column in place of a row would broadcast to a huge square."""
    if np.broadcast(*operands).size > MAX_BROADCAST:
        raise ValueError("the result's shape does not fit")
    return function(*operands, **options)
