"""Holds a generator against a solver that sees only what a student sees."""

import math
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


def values_of(texts):
    """Return the numbers by which a guesser would rank the options. Without any, all tie."""
    powers = [re.search(r"(?:(\d) \\times )?\d+\^\{(-?\d+)\}", text) for text in texts]
    if all(powers):
        return [int(power[2]) + math.log10(int(power[1] or 1)) for power in powers]
    return [numbers(text)[0] for text in texts] if all(map(numbers, texts)) else [0] * len(texts)


def related(a, b):
    """Whether one number is a small multiple of the other, or what it leaves of a whole."""
    ratio = max(abs(a), abs(b)) / (min(abs(a), abs(b)) or np.inf)
    return (0 < ratio < 10.5 and abs(ratio - round(ratio)) < ratio / 100) or a + b in (1, 100)


def clues(question, texts):
    """Yield each thing that a guesser can measure in the options, with its amount in each."""
    words = [{*re.findall(r"[a-z]+|[=≠]", text.lower()), *numbers(text)} for text in texts]
    yield "length", [len(text) for text in texts]
    yield "parts shared", [sum(len(own & other) for other in words) - len(own) for own in words]
    for name, source in (("prompt", question.prompt), ("alt text", question.alt)):
        given = {*re.findall(r"[a-z]+", source.lower()), *numbers(source)}
        yield f"echoes of the {name}", [len(own & given) for own in words]
    digits = [[f"{abs(n):f}".replace(".", "").strip("0") for n in numbers(text)] for text in texts]
    yield "digits", [len("".join(each)) for each in digits]
    values = values_of(texts)
    yield "related options", [sum(related(a, b) for b in values) for a in values]
    yield "distance from the mean", [round(abs(a - sum(values) / 4), 9) for a in values]
    gaps = [sorted(round(abs(a - b), 9) for b in values) for a in values]
    yield "distance from the nearest option", [each[1] for each in gaps]


def guesses(drawn):
    """Yield each way of guessing without understanding, with its chance on this question."""
    texts = [option.text for option in drawn.options]
    right = texts[drawn.answer]
    yield f"option {drawn.answer + 1}", 1
    yield f"the text {right!r}", 1
    for clue, amounts in clues(drawn.question, texts):
        for name, best in (("most", max(amounts)), ("least", min(amounts))):
            yield f"the {name} {clue}", (amounts[drawn.answer] == best) / amounts.count(best)
    values = values_of(texts)
    for rank, each in enumerate(sorted(values), start=1):
        yield f"number {rank} by size", (each == values[drawn.answer]) / values.count(each)


def winning(drawn, limit):
    """Return the guesses that win more than this share of the questions, with their shares."""
    wins = Counter()
    for question in drawn:
        for guess, chance in guesses(question):
            wins[guess] += chance / len(drawn)
    return {guess: share for guess, share in wins.items() if share > limit}


def repeats(question):
    """Return the runs of twelve words that a wrong explanation shares with the right one."""
    words = question.right.why.split()
    runs = [" ".join(words[i : i + 12]) for i in range(len(words) - 11)]
    return [run for run in runs if any(run in option.why for option in question.wrong)]


def solved(generator, solver, seed):
    drawn = generator.draw(np.random.default_rng(seed))
    is_right = solver(replace(drawn.question, right=None, wrong=None))
    found = [option.text for option in drawn.options if is_right(option.text)]
    assert found == [drawn.question.right.text], f"seed {seed}: {drawn.question.prompt}"
    assert len(drawn.options) == 4
    assert repeats(drawn.question) == [], f"seed {seed}"
    assert all(len(option.why.split()) >= 5 for option in drawn.options), f"seed {seed}"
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
            # Few draws cannot tell a fair generator from one at the limit.
            limit = max(MOST_WINS, 0.25 + 4 * np.sqrt(0.25 * 0.75 / count))
            assert winning(drawn, limit) == {}

    test.generators = list(solvers)
    return test
