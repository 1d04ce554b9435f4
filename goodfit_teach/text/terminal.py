"""What commands print. Users' text stays text: no markup, no terminal control codes."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return CONTROL_CODES.sub("\N{REPLACEMENT CHARACTER}", text)


def say(*lines: str) -> None:
    print(printable("\n".join(lines)), flush=True)


def track(items: Iterable[T], total: int, doing: str) -> Iterator[T]:
    """Yields `items` under a progress bar, or with a line for each tenth in a log."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track as with_bar

        yield from with_bar(items, doing, total, console=Console(stderr=True), transient=True)
        return
    step = max(total // 10, 20)
    for done, item in enumerate(items, start=1):
        yield item
        if done % step == 0:
            print(f"{doing}: {done}/{total}", file=sys.stderr, flush=True)
