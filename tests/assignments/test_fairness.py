"""No right answer loses a mark, and no known mistake keeps them all or gets another's hint.

GOODFIT_SEEDS=200 tries that many course seeds.
"""

import copy
import os
import re
from urllib.parse import unquote

import numpy as np
import pytest

from goodfit.checks.assess import assess, score
from goodfit.checks.serialization import encode
from goodfit_teach.autograder.suites import try_trusted
from goodfit_teach.notebooks.master import Role
from tests.assignments.assignment import (
    ASSIGNMENTS,
    COURSE,
    all_judged,
    cells,
    exercises,
    master_cells,
    right_answers,
)
from tests.classes import ROOT

pytestmark = pytest.mark.sweep

SEEDS = range(int(os.environ.get("GOODFIT_SEEDS", 2)))
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


@pytest.fixture(
    scope="module",
    params=[(assignment, seed) for assignment in ASSIGNMENTS for seed in SEEDS],
    ids=lambda param: "{}-seed{}".format(*param),
)
def drawn(request):
    """The assignment, its exercises with their suites, and the seed."""
    assignment, seed = request.param
    return assignment, all_judged(assignment, seed).values(), seed


def suites(judged, seed):
    """The public suite is the same for every seed."""
    return {"hidden": judged.hidden} | ({} if seed else {"public": judged.public})


def is_rng(value):
    return isinstance(value, np.random.Generator)


def with_other_draws(function):
    """The same answer from a student who happens to use the generator differently."""

    def answer(*args, **kwargs):
        for rng in filter(is_rng, [*args, *kwargs.values()]):
            rng.random(7)
        return function(*args, **kwargs)

    return answer


def test_every_right_answer_earns_full_marks(drawn):
    assignment, each, seed = drawn
    unfair = [
        (name, inputs, [finding.message for finding in verdict.findings])
        for judged in each
        for name, answer in right_answers(assignment)[judged.exercise.function].items()
        for inputs, suite in suites(judged, seed).items()
        if (verdict := assess(try_trusted(suite, answer))).findings or verdict.earned < suite.points
    ]
    assert unfair == []


def test_every_known_mistake_loses_marks_and_gets_its_own_hint_alone(drawn):
    _, each, seed = drawn
    missed = []
    for judged in each:
        for mistake in judged.exercise.mistakes:
            name = mistake.function.__name__
            for inputs, suite in suites(judged, seed).items():
                verdict = assess(try_trusted(suite, with_other_draws(mistake.function)))
                named = [finding.mistake for finding in verdict.findings if finding.mistake]
                if verdict.earned >= suite.points or named != [name]:
                    missed.append((suite.function, name, inputs, verdict.earned, named))
    assert missed == []


def looking_up(judged):
    """An answer that is right on the public inputs, and gives the first of them for any other."""

    def key(args, kwargs):
        return encode([value for value in [*args, *kwargs.values()] if not is_rng(value)])

    known = {key(call.args, call.kwargs) for call in judged.public.cases}
    first = judged.public.cases[0]

    def answer(*args, **kwargs):
        if key(args, kwargs) not in known:
            args, kwargs = copy.deepcopy((first.args, first.kwargs))
        return judged.exercise.reference(*args, **kwargs)

    return answer


def test_an_answer_that_fits_only_the_public_inputs_fails(drawn):
    for judged in drawn[1]:
        public, hidden = (
            try_trusted(s, looking_up(judged)) for s in (judged.public, judged.hidden)
        )
        assert not public.failed, judged.exercise.function
        assert score(hidden).earned < judged.hidden.points, judged.exercise.function


@each_assignment
def test_each_function_has_three_right_answers_and_four_known_mistakes(assignment):
    assert exercises(assignment)
    for function, exercise in exercises(assignment).items():
        assert len(right_answers(assignment)[function]) >= 3, function
        assert len({mistake.hint for mistake in exercise.mistakes}) >= 4, function


def resolves(folder, link):
    file, _, anchor = unquote(link).partition("#")
    if not (folder / file).is_file():
        return False
    prose = "\n".join(c["source"] for c in cells(folder / file) if c["cell_type"] == "markdown")
    headings = re.findall(r"^#+ +(.+)", re.sub(r"(?s)```.*?```", "", prose), re.MULTILINE)
    return not anchor or anchor in [h.strip().replace("`", "").replace(" ", "-") for h in headings]


@each_assignment
def test_each_exercise_points_to_a_lecture_section(assignment):
    links = [exercise.lecture for exercise in exercises(assignment).values()]
    assert [link for link in links if "#" not in link or not resolves(ROOT / "course", link)] == []


@each_assignment
def test_links_in_the_notebook_resolve(assignment):
    prose = "\n".join(slot.released["source"] for slot in master_cells(assignment, Role.TEXT))
    links = re.findall(r"\]\(([^):]+\.ipynb[^)]*)\)", prose)
    assert links
    assert [link for link in links if not resolves(COURSE.released(assignment), link)] == []
