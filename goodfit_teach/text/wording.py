"""Numbers as they read in a sentence."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """Offers the closest names, all of them if several are as close, or "" if none is close."""
    likeness = {name: SequenceMatcher(None, name, typed).ratio() for name in known}
    best = max([0.6, *likeness.values()])
    closest = sorted(name for name in likeness if likeness[name] == best)
    if len(closest) > 1:
        return f"Did you mean one of {some(closest, 5)}?"
    return f"Did you mean {closest[0]}?" if closest else ""


def points(value: float) -> str:
    """Spells a mark, wherever one is shown: 7.5, not 7.50 or 7.499999."""
    return f"{round(value, 4) + 0.0:.4f}".rstrip("0").rstrip(".")
