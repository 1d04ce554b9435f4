"""A student's record of practice, and the choice of what to ask next.

The record is one line of JSON for each answer, in Jupyter's data folder. Lines are only ever
appended, so notebooks that are open at the same time do not undo each other's.
"""

import json
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jupyter_core.paths import jupyter_data_dir

from goodfit.questions.question import Generator
from goodfit.questions.writing import pick

FORMAT = 1
REMEMBERED = 5000  # answers; a review looks no further back
TO_CLEAR = 2  # right answers in a row that clear a missed kind of question, as one may be a guess
MISSED_SHARE = 2 / 3  # of a review's questions, while any kind is not cleared

Answer = tuple[str, bool]  # the generator's name, and whether the answer was right


def _file() -> Path:
    return Path(jupyter_data_dir()) / "goodfit" / "practice.jsonl"


def remember(name: str, right: bool) -> None:
    """Add an answer to the record."""
    _file().parent.mkdir(parents=True, exist_ok=True)
    with _file().open("a", encoding="utf-8") as file:
        # The line break comes first, so that a line which was cut short spoils no other.
        file.write("\n" + json.dumps({"format": FORMAT, "question": name, "right": right}))


def answers() -> list[Answer]:
    """Return the latest answers, oldest first, without lines that are damaged or too new."""
    if not _file().is_file():
        return []
    with _file().open("rb") as file:
        lines = deque(file, REMEMBERED)
    found = []
    for line in lines:
        try:
            entry = json.loads(line)
            if entry["format"] == FORMAT:
                found.append((str(entry["question"]), bool(entry["right"])))
        except (ValueError, KeyError, TypeError):
            continue
    return found


def missed(history: Sequence[Answer]) -> set[str]:
    """Return the names of the generators that were answered wrongly, and not cleared since."""
    owed: Counter[str] = Counter()
    for name, right in history:
        owed[name] = max(owed[name] - 1, 0) if right else TO_CLEAR
    return set(+owed)


def least_asked(
    rng: np.random.Generator, choices: Sequence[Generator], asked: Sequence[str]
) -> Generator:
    """Return one of the choices whose name is rarest in `asked`."""
    times = Counter(asked)
    fewest = min(times[choice.name] for choice in choices)
    return pick(rng, [choice for choice in choices if times[choice.name] == fewest])


def to_review(
    rng: np.random.Generator, choices: Sequence[Generator], history: Sequence[Answer]
) -> Generator:
    """Return a kind of question that was missed, most of the time, or else the least practised."""
    names = missed(history)
    again = [choice for choice in choices if choice.name in names]
    if again and rng.random() < MISSED_SHARE:
        return pick(rng, again)
    return least_asked(rng, choices, [name for name, _ in history])
