"""Every mutant of every reference loses marks, unless equivalent.toml says why it is right.

`make mutants` runs this and prints the counts.
"""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from goodfit_teach.autograder.reference import load_judged
from goodfit_teach.autograder.suites import try_trusted
from goodfit_teach.notebooks.master import Role
from tests.assignments.assignment import ASSIGNMENTS, master, master_cells
from tests.mutation.mutants import guarded, mutants

SEEDS = range(3)
EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text(encoding="utf-8"))


def first_call(suite):
    """The suite with only its first call. Failing it means failing the whole."""
    expectations = [each for each in suite.expectations if each.case == 0]
    return replace(suite, cases=suite.cases[:1], expectations=expectations)


def passes(answer, suite):
    """Most mutants fail the first call, which spares the others."""
    return not any(try_trusted(part, answer).failed for part in (first_call(suite), suite))


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_only_equivalent_mutants_survive(assignment, capsys):
    drawn = [load_judged(master(assignment), seed) for seed in SEEDS]
    survives = {}  # if even one of the suites gives it full marks
    for function, judged in drawn[0].items():
        [cell] = [
            s.full["source"] for s in master_cells(assignment, Role.ANSWER) if function in s.defines
        ]
        suites = [judged.public, *(each[function].hidden for each in drawn)]
        for line, source in mutants(cell).items():
            answer = guarded(source, judged.exercise)
            survives[function, line] = any(passes(answer, suite) for suite in suites)
    survivors = {key for key in survives if survives[key]}
    with capsys.disabled():
        print(f"\n{assignment}: {len(survives)} mutants, {len(survivors)} survived")

    excused = {
        (function, line)
        for function, groups in EQUIVALENT.get(assignment, {}).items()
        for group in groups
        if group["reason"]
        for line in group["mutants"]
    }
    problems = [
        f"{function}: {line}   <- {problem}"
        for keys, problem in [(survivors - excused, "survives"), (excused - survivors, "is stale")]
        for function, line in sorted(keys)
    ]
    assert survives
    assert not problems, "\n".join(problems)


def test_only_the_solution_region_is_mutated():
    cell = "def f(x=1):\n    ### BEGIN SOLUTION\n    return 5\n    ### END SOLUTION\n"
    assert set(mutants(cell)) == {"return 4", "return 6"}
