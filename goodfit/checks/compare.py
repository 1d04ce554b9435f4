"""Whether a value is close enough to another, and if it is not, how it differs."""

import math
from typing import Any

import numpy as np

from goodfit.checks.suite import Fault

Sequence = list | tuple
NUMBER = (int, float, np.bool_, np.integer)


def as_numbers(value: Any) -> np.ndarray | None:
    try:
        array = np.asarray(value)
    except ValueError:  # ragged
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def _parts(got: Any, expected: Any) -> list[tuple[Any, Any, Any]] | None:
    """Lists (key, got, expected) for each entry, or returns None if the containers differ."""
    if isinstance(expected, dict):
        if isinstance(got, dict) and got.keys() == expected.keys():
            return [(key, got[key], expected[key]) for key in expected]
    elif (isinstance(got, Sequence) or getattr(got, "shape", None)) and len(got) == len(expected):
        return list(zip(range(len(got)), got, expected, strict=True))
    return None


def agrees(got: Any, expected: Any, atol: float, rtol: float) -> bool:
    """Whether two values have one shape and are close, whatever their types of list and number."""
    if expected is None or isinstance(expected, str | Fault):
        return type(got) is type(expected) and got == expected
    if isinstance(expected, Sequence | dict):
        parts = _parts(got, expected)
        return parts is not None and all(agrees(g, e, atol, rtol) for _, g, e in parts)
    if isinstance(got, NUMBER) and isinstance(expected, NUMBER) and math.isfinite(expected):
        return abs(float(got) - float(expected)) <= atol + rtol * abs(float(expected))
    ours, theirs = np.asarray(expected, dtype=float), as_numbers(got)
    if theirs is None or theirs.shape != ours.shape:
        return False
    if np.isfinite(ours).all():  # several times quicker than np.allclose on small arrays
        return bool((np.abs(theirs - ours) <= atol + rtol * np.abs(ours)).all())
    return bool(np.allclose(theirs, ours, rtol, atol, equal_nan=True))


def describe(value: Any) -> str:
    """Puts the structure of a value in words, without its numbers."""
    if isinstance(value, np.ndarray) and value.ndim:
        return f"an array of shape {value.shape}"
    if isinstance(value, Sequence):
        if 0 < len(value) <= 4:
            return "[" + ", ".join(map(describe, value)) + "]"
        return f"a list of {len(value)}"
    if isinstance(value, dict):
        return f"a dictionary with keys {', '.join(map(str, list(value)[:8]))}"
    if value is None or isinstance(value, str):
        return repr(value)[:60]
    if value is ...:
        return "a value"
    return "True or False" if isinstance(value, bool | np.bool_) else "a number"


def first_difference(got: Any, expected: Any, atol: float, rtol: float) -> tuple[str, Any, Any]:
    """Finds the first part of `got` that is wrong: its index as text, it, and the right one."""
    if isinstance(expected, Sequence | dict) and not _is_shape(expected):
        for key, ours, theirs in _parts(got, expected) or []:
            if not agrees(ours, theirs, atol, rtol):
                index, ours, theirs = first_difference(ours, theirs, atol, rtol)
                return f"[{key!r}]{index}", ours, theirs
    return "", got, expected


def _is_shape(value: Any) -> bool:
    return isinstance(value, tuple) and all(type(entry) is int for entry in value)


def difference(got: Any, expected: Any, atol: float, rtol: float) -> str:
    """Says how `got` differs from `expected`, in words that complete "The result ..."."""
    if _is_shape(expected) and _is_shape(got):
        return f"is {show(got)}, but it should be {show(expected)}"
    ours, theirs = as_numbers(expected), as_numbers(got)
    if ours is None or theirs is None or theirs.shape != ours.shape:
        return f"should be {describe(expected)}, but it is {describe(got)}"
    if ours.size == 1:
        sentence = f"is {show(got)}, but it should be {show(expected)}"
        if show(got) == show(expected):
            sentence = f"is {theirs.item()!r}, but it should be {ours.item()!r}"
        if atol > 1e-4 or rtol > 1e-4:
            sentence += f" (within {atol + rtol * abs(ours.item()):.2g})"
        elif isinstance(expected, float) and expected and theirs.item():
            factor = theirs.item() / expected
            sentence += f": a factor of {factor:.4g}" if abs(factor - 1) > 1e-3 else ""
        return sentence
    if ours.ndim == 2 and agrees(theirs.T, ours, atol, rtol):
        return "is the transpose of the right array"
    if agrees(theirs, ours, atol, 1e-4):
        return "is nearly right, but not exactly"
    if ours.any() and theirs.any():
        factor = np.vdot(theirs, ours) / np.vdot(ours, ours)
        if agrees(theirs, factor * ours, abs(factor) * atol, rtol):
            return f"is {factor:.4g} times the right one on these inputs"
    if agrees(theirs - (offset := np.mean(theirs - ours)), ours, atol, rtol):
        return f"is off by {offset:.4g} in every entry"
    return "has the right shape, but wrong values"


def show(value: Any) -> str:
    """Writes a value out for reading, or describes it if that would be long."""
    if isinstance(value, np.random.Generator):
        return "a generator"
    if callable(value):
        return "a function"
    if isinstance(value, np.ndarray) and value.ndim:
        return show(value.tolist()) if 0 < value.size <= 24 else describe(value)
    if isinstance(value, Sequence) and len(value) <= 24:
        inner = ", ".join(map(show, value))
        if isinstance(value, tuple):
            return f"({inner},)" if len(value) == 1 else f"({inner})"
        return f"[{inner}]"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, float):
        return f"{value:.6g}"
    return repr(value) if isinstance(value, int) else describe(value)
