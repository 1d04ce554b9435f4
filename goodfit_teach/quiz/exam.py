"""What an exam asks, and each of its versions, drawn from the course's secret seed."""

import hmac
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from pathlib import PurePosixPath

import numpy as np

from goodfit.questions import bank
from goodfit.questions.question import Generator
from goodfit_teach.autograder.parallel import cores, in_parallel
from goodfit_teach.errors import CourseError
from goodfit_teach.quiz.lectures import named, read_lectures
from goodfit_teach.quiz.rendering import Picture, Text, picture, rendered
from goodfit_teach.text.terminal import printable, track
from goodfit_teach.text.wording import count

USUAL_LENGTH = 20


@dataclass(frozen=True)
class Choice:
    letter: str
    text: Text
    why: Text
    right: bool


@dataclass(frozen=True)
class Item:
    """A question of one version. `kind` is the place of its generator in `Exam.generators`."""

    id: str
    kind: int
    prompt: Text
    picture: Picture | None
    choices: list[Choice]
    reread: Text

    @property
    def answer(self) -> Choice:
        return next(choice for choice in self.choices if choice.right)


@dataclass(frozen=True)
class Version:
    """One paper. Its `code` changes with its questions, so it ties a printed paper to its key."""

    number: int
    code: str
    items: list[Item]


@dataclass(frozen=True)
class Exam:
    """All that decides the questions. The number of versions does not, so more can be added."""

    name: str
    lectures: Sequence[int]
    length: int
    seed: int = field(repr=False)

    @property
    def title(self) -> str:
        return printable(PurePosixPath(self.name).name)

    def keyed(self, *values: object) -> str:
        """Hashes `values` so that the result tells nothing of the seed, or of any other result."""
        message = json.dumps(["quiz", self.name, self.lectures, self.length, *values])
        return hmac.digest(str(self.seed).encode(), message.encode(), "sha256").hex()

    @cached_property
    def generators(self) -> list[Generator]:
        """The kinds of question that every version has, taken from the lectures in turn."""
        shuffled = sorted(bank.generators(), key=lambda g: self.keyed("generator", g.name))
        lectures = sorted(self.lectures, key=lambda number: self.keyed("lecture", number))
        turns = zip_longest(*([g for g in shuffled if g.number == n] for n in lectures))
        chosen = [generator for turn in turns for generator in turn if generator][: self.length]
        return [generator for generator in bank.generators() if generator in chosen]

    def version(self, number: int) -> Version:
        order = sorted(range(self.length), key=lambda kind: self.keyed("order", number, kind))
        items = [self._item(number, kind) for kind in order]
        return Version(number, self.keyed("code", [item.id for item in items])[:6], items)

    def _item(self, version: int, kind: int) -> Item:
        generator = self.generators[kind]
        # A stream for each question: numbers that a student has seen say nothing of the others.
        rng = np.random.default_rng(int(self.keyed("draw", version, generator.name), 16))
        drawn = generator.draw(rng)
        question, texts = drawn.question, [option.text for option in drawn.options]
        return Item(
            id=self.keyed("item", version, kind, question.prompt, texts, drawn.answer)[:20],
            kind=kind,
            prompt=rendered(question.prompt),
            picture=picture(question.figure, question.alt) if question.figure else None,
            choices=[
                Choice(chr(ord("A") + i), rendered(o.text), rendered(o.why), i == drawn.answer)
                for i, o in enumerate(drawn.options)
            ],
            reread=rendered(f"See lecture {generator.number}, “{generator.section}”."),
        )


def plan_exam(name: str, seed: int, lectures: str | None, length: int | None) -> Exam:
    """Checks what the instructor asked for against the bank, and fills in what they left out."""
    known = {generator.number for generator in bank.generators()}
    numbers = sorted(known) if lectures is None else read_lectures(lectures, known)
    most = sum(generator.number in numbers for generator in bank.generators())
    if length is not None and length > most:
        raise CourseError(
            f"The bank has {count(most, 'kind')} of question on {named(numbers)}, and a paper asks "
            f"each once. Give --questions {most} or fewer, or more lectures."
        )
    return Exam(name, numbers, length or min(most, max(USUAL_LENGTH, len(numbers))), seed)


def draw_versions(exam: Exam, how_many: int) -> list[Version]:
    """Draws versions 1 to `how_many` on every core, as some figures need a training run."""
    numbers = list(range(1, how_many + 1))
    drawing: Iterator[tuple[int, Version | None]] = ((n, exam.version(n)) for n in numbers)
    if sys.platform == "linux":  # Windows cannot fork, and macOS cannot do so safely.
        drawing = in_parallel(exam.version, numbers, cores())
    versions = []
    for number, version in track(drawing, how_many, "Drawing versions"):
        if version is None:
            raise CourseError(f"The process that drew version {number} died. Nothing was written.")
        versions.append(version)
    return sorted(versions, key=lambda version: version.number)
