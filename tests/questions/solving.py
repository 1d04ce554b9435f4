"""Holds a generator against a solver that sees only what a student sees."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?")
QUICK, MANY = {"text": 12, "figure": 1}, {"text": 300, "figure": 24}
MOST_WINS = 0.45  # a blind guess wins a quarter of the time


def numbers(text):
    return [float(n.replace(",", "")) for n in NUMBER.findall(text.replace("−", "-"))]


def guesses(drawn):
    """Yield each way of guessing without understanding, with its chance on this question."""
    texts = [option.text for option in drawn.options]
    right = texts[drawn.answer]
    yield f"option {drawn.answer + 1}", 1
    yield f"the text {right!r}", 1
    for name, extreme in (("the longest", max), ("the shortest", min)):
        tied = [text for text in texts if len(text) == extreme(map(len, texts))]
        yield name, (right in tied) / len(tied)
    if all(map(numbers, texts)):
        ordered = sorted(numbers(text)[0] for text in texts)
        ranks = [rank for rank, value in enumerate(ordered) if value == numbers(right)[0]]
        for rank in ranks:
            yield f"number {rank + 1} by size", 1 / len(ranks)


def solved(generator, solver, seed):
    drawn = generator.draw(np.random.default_rng(seed))
    is_right = solver(replace(drawn.question, right=None, wrong=None))
    found = [option.text for option in drawn.options if is_right(option.text)]
    assert found == [drawn.question.right.text], f"seed {seed}: {drawn.question.prompt}"
    assert len(drawn.options) == 4
    return drawn


def solved_by(solvers):
    """Make the test of these generators. A solver takes a question and judges an option's text."""

    @pytest.mark.parametrize("generator", solvers, ids=lambda generator: generator.make.__name__)
    @pytest.mark.parametrize(
        "seeds", [QUICK, pytest.param(MANY, marks=pytest.mark.sweep)], ids=["quick", "sweep"]
    )
    def test(generator, seeds):
        first = solved(generator, solvers[generator], 0)
        count = seeds["figure" if first.question.figure else "text"]
        drawn = [first, *(solved(generator, solvers[generator], s) for s in range(1, count))]
        if seeds is MANY:
            wins = Counter()
            for question in drawn:
                for guess, chance in guesses(question):
                    wins[guess] += chance / count
            # Few draws cannot tell a fair generator from one at the limit.
            limit = max(MOST_WINS, 0.25 + 4 * np.sqrt(0.25 * 0.75 / count))
            assert {guess: share for guess, share in wins.items() if share > limit} == {}

    test.generators = list(solvers)
    return test
