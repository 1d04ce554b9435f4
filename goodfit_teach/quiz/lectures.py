"""Which lectures an exam covers, as a person writes them: 1-6,9,12-14."""

import re
from collections.abc import Collection, Sequence
from itertools import groupby

from goodfit_teach.errors import CourseError

RANGE = re.compile(r"\s*(\d{1,3})\s*(?:[-–]\s*(\d{1,3})\s*)?")


def read_lectures(text: str, known: Collection[int]) -> list[int]:
    """Returns the lectures that `text` names, in order. Each must be one of `known`."""
    numbers: set[int] = set()
    for part in text.split(","):
        if not (match := RANGE.fullmatch(part)):
            raise CourseError(
                f"--lectures cannot read {part.strip()[:40]!r}. "
                "Give numbers and ranges, as in 1-6,9,12-14."
            )
        first, last = int(match[1]), int(match[2] or match[1])
        if last < first:
            raise CourseError(f"--lectures {first}-{last} runs backwards. Write {last}-{first}.")
        numbers.update(range(first, last + 1))
    if unknown := sorted(numbers.difference(known)):
        raise CourseError(
            f"There are no questions on {named(unknown)}. The bank covers {named(sorted(known))}."
        )
    return sorted(numbers)


def ranges(numbers: Sequence[int]) -> str:
    """Writes rising numbers as `read_lectures` reads them."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def named(numbers: Sequence[int]) -> str:
    return f"lecture{'s' if numbers[1:] else ''} {ranges(numbers).replace(',', ', ')}"
