"""What a question is, and how one is drawn from its generator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

MOST_DRAWS = 200


@dataclass(frozen=True)
class Option:
    """One answer to choose, and why it is right or which misconception leads to it."""

    text: str
    why: str


@dataclass(frozen=True)
class Question:
    """A question with one right option. All its text is Markdown, with maths between dollars.

    `alt` describes the figure to someone who cannot see it, without naming the answer.
    """

    prompt: str
    right: Option
    wrong: Sequence[Option]
    figure: Figure | None = None
    alt: str = ""


@dataclass(frozen=True)
class Drawn:
    """A question as it is put to a student, with its options in a random order."""

    generator: "Generator"
    question: Question
    options: Sequence[Option]

    @property
    def answer(self) -> int:
        """The position of the right option."""
        return self.options.index(self.question.right)


Make = Callable[[np.random.Generator], Question | None]


@dataclass(frozen=True)
class Generator:
    """A kind of question, with the lecture and the heading of the section that teaches it.

    `make` returns None when its random numbers give no clear question, and is then called again.
    """

    lecture: str
    section: str
    make: Make

    @property
    def number(self) -> int:
        """The lecture's number."""
        return int(self.lecture.partition("_")[0])

    @property
    def name(self) -> str:
        return f"{self.lecture}.{self.make.__name__}"

    def draw(self, rng: np.random.Generator) -> Drawn:
        """Return a new question, in which no two options read the same."""
        for _ in range(MOST_DRAWS):
            if (question := self.make(rng)) is None:
                continue
            options = [question.right, *question.wrong]
            if len({option.text for option in options}) == len(options):
                return Drawn(self, question, [options[i] for i in rng.permutation(len(options))])
        raise RuntimeError(f"{self.name} made no clear question in {MOST_DRAWS} draws.")


def asks_about(lecture: str, section: str) -> Callable[[Make], Generator]:
    """Put a function in the bank, as in `@asks_about("06_dropout", "Inverted dropout")`."""
    return lambda make: Generator(lecture, section, make)
