"""What the bank as a whole, and every generator in it, must be."""

import importlib
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from goodfit.questions.bank import generators
from tests.lectures.lecture import COURSE, cells
from tests.questions.solving import winning

LECTURES = sorted(path.stem for path in COURSE.glob("[0-9]*.ipynb"))
each_generator = pytest.mark.parametrize("generator", generators(), ids=lambda g: g.name)


def test_there_are_sixty_or_more_with_two_for_each_lecture():
    counts = Counter(generator.lecture for generator in generators())
    assert sorted(counts) == LECTURES and min(counts.values()) >= 2
    assert len({generator.name for generator in generators()}) == counts.total() >= 60


def test_every_generator_has_a_solver():
    solved = set()
    for path in Path(__file__).parent.glob("test_*.py"):
        module = importlib.import_module(f"tests.questions.{path.stem}")
        solved |= {g for test in vars(module).values() for g in getattr(test, "generators", ())}
    on_pytorch = {g for g in generators() if g.number == 22}  # tests/peers has their solvers
    assert set(generators()) - solved - on_pytorch == set()


@pytest.mark.sweep
def test_no_trick_wins_more_than_three_questions_in_ten():
    # The shares have an error bar of about 2 points.
    drawn = [
        generator.draw(np.random.default_rng([index, seed]))
        for index, generator in enumerate(generators())
        for seed in range(20)
    ]
    assert winning(drawn, 0.3) == {}


@pytest.mark.parametrize("name", LECTURES)
def test_each_lecture_has_its_own_practice(name):
    assert f"Practice({int(name[:2])})" in [cell.source for cell in cells(name, "code")]


@each_generator
def test_names_a_section_of_its_lecture(generator):
    prose = "\n".join(cell.source for cell in cells(generator.lecture, "markdown"))
    assert generator.section in re.findall(r"^#{2,3} (.+)$", prose, re.MULTILINE)


@each_generator
def test_a_seed_fixes_the_question_and_all_of_it_is_explained(generator):
    first, again = (generator.draw(np.random.default_rng(7)) for _ in range(2))
    question = first.question
    assert (question.prompt, first.options) == (again.question.prompt, again.options)
    assert all(len(option.why.split()) >= 5 and "\n" not in option.text for option in first.options)
    assert not question.figure or len(question.alt.split()) >= 5
