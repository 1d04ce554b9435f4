"""Finds written answers and notebooks that are nearly identical. No mark depends on it.

Texts are compared as sets of short runs of words (shingles), by the share that they have in
common (the Jaccard index). Only texts with a rare run in common are compared at all, so a large
class is not compared pair by pair.
"""

import builtins
import keyword
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain

from goodfit_teach.grades.totals import StudentGrade
from goodfit_teach.notebooks.master import Master, Role

Shingles = frozenset[tuple[str, ...]]

WORDS_IN_RUN, TOKENS_IN_RUN = 3, 8
ALIKE_PROSE = 0.6  # about one word in twelve changed
ALIKE_CODE = 0.8
SHORTEST_PROSE = 100  # bytes of the student's own words: some 22 in English, 33 signs in Chinese
MOST_VERSIONS = 5  # Code that is in more different notebooks than this is a usual way to write it.
UNUSUAL_IN_EACH, UNUSUAL_IN_ONE = 10, 80  # runs to share in each of two answers, or in a single one
LONGEST = 20_000  # characters of an answer that are compared

NOT_WORDS = re.compile(r"\$\$[^$]*\$\$|\$[^$\n]*\$|\]\((?:data|attachment):[^)]*")
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
NOT_CODE = re.compile(r'"""[\s\S]*?"""|#.*')
TOKEN = re.compile(r"\.?\w+|\S")
PYTHON_NAMES = {*keyword.kwlist, *vars(builtins)}


@dataclass
class Work:
    """One student's answer to a question, or all their code."""

    grade: StudentGrade
    text: str
    shingles: Shingles


@dataclass
class Match:
    title: str
    prose: bool
    works: list[Work]

    @property
    def identical(self) -> bool:
        return len({tuple(work.text.split()) for work in self.works}) == 1


@dataclass
class Alike:
    """Students, and everything in which just they are alike."""

    students: list[StudentGrade]
    matches: list[Match] = field(default_factory=list)


def alike_work(everyone: Sequence[StudentGrade], master: Master) -> list[Alike]:
    """Lists the sets of students with near-identical work, those with the most evidence first."""
    grades = [grade for grade in everyone if grade.result and not grade.from_partner]
    found: dict[tuple[str, ...], Alike] = {}
    for match in chain(_code_matches(grades, master), _prose_matches(grades, master)):
        students = [work.grade for work in match.works]
        key = tuple(grade.student for grade in students)
        found.setdefault(key, Alike(students)).matches.append(match)
    return sorted(found.values(), key=lambda alike: (-len(alike.matches), len(alike.students)))


def _prose_matches(grades: list[StudentGrade], master: Master) -> list[Match]:
    cells = (cell for notebook in master.notebooks for cell in notebook.cells if cell.prose)
    given = frozenset().union(*(_word_runs(cell.released["source"]) for cell in cells))
    questions: dict[tuple[str, str, str], list[Work]] = defaultdict(list)
    for grade in grades:
        for mark in grade.marks:
            runs = _word_runs(mark.answer) - given if mark.prose else frozenset()
            if sum(len(run[0].encode()) for run in runs) >= SHORTEST_PROSE:
                questions[mark.notebook, mark.cell, mark.title].append(
                    Work(grade, mark.answer, runs)
                )
    return [
        Match(f"{title} ({cell})" if title else cell, True, group)
        for (_, cell, title), works in questions.items()
        for group in _alike_prose(works)
    ]


def _alike_prose(works: list[Work]) -> list[list[Work]]:
    holders = Counter(run for work in works for run in work.shingles)

    def rarest(runs: Shingles) -> list[tuple[str, ...]]:
        """Returns so many runs that two alike texts must have one in common (a prefix filter)."""
        ordered = sorted(runs, key=lambda run: (holders[run], run))
        return ordered[: len(runs) - int(ALIKE_PROSE * len(runs)) + 1]

    return _groups(works, rarest, lambda a, b: _jaccard(a, b) >= ALIKE_PROSE)


def _code_matches(grades: list[StudentGrade], master: Master) -> list[Match]:
    """Finds notebooks whose code is alike as a whole, and alike where it is unusual."""
    answers = [c for notebook in master.notebooks for c in notebook.having(Role.ANSWER)]
    handed_out = (c.released["source"] for n in master.notebooks for c in n.cells if not c.prose)
    names = PYTHON_NAMES.union(*(TOKEN.findall(NOT_CODE.sub("", code)) for code in handed_out))
    sources = [
        version["source"] for c in answers for version in (c.full, c.released) if not c.prose
    ]
    expected = set[tuple[str, ...]]().union(*(_token_runs(code, names) for code in sources))

    @cache  # Many students write the same function.
    def runs_in(cell: str, text: str) -> Shingles:
        return frozenset((cell, *run) for run in _token_runs(text, names))

    works = []
    for grade in grades:
        marks = [mark for mark in grade.marks if not mark.prose]
        code = {" ".join((mark.notebook, *mark.answer_cells)): mark.answer for mark in marks}
        runs = chain.from_iterable(map(runs_in, code, code.values()))
        works.append(Work(grade, "\n\n".join(filter(None, code.values())), frozenset(runs)))
    students = Counter(run for work in works for run in work.shingles)
    versions = Counter(run for runs in {work.shingles for work in works} for run in runs)
    few = max(3, len(works) // 10)
    unusual = {
        run
        for run, number in versions.items()
        if number <= MOST_VERSIONS and students[run] <= few and run[1:] not in expected
    }

    def alike(a: Shingles, b: Shingles) -> bool:
        in_cells = Counter(run[0] for run in a & b & unusual).values()
        several = sum(number >= UNUSUAL_IN_EACH for number in in_cells) >= 2
        telling = several or max(in_cells, default=0) >= UNUSUAL_IN_ONE
        return telling and _jaccard(a, b) >= ALIKE_CODE

    return [Match("Code", False, group) for group in _groups(works, unusual.intersection, alike)]


def _groups(
    works: list[Work],
    keys: Callable[[Shingles], Iterable[tuple[str, ...]]],
    alike: Callable[[Shingles, Shingles], bool],
) -> list[list[Work]]:
    """Joins works that are alike, directly or through others. Such works share one of `keys`."""
    versions = list({work.shingles: None for work in works if alike(work.shingles, work.shingles)})
    group_of = [{number} for number in range(len(versions))]
    holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, runs in enumerate(versions):
        lists = [holders[key] for key in keys(runs)]
        for other in set[int]().union(*lists):
            if other not in group_of[number] and alike(runs, versions[other]):
                smaller, larger = sorted((group_of[number], group_of[other]), key=len)
                larger |= smaller
                for member in smaller:
                    group_of[member] = larger
        for held in lists:
            held.append(number)
    names = {runs: id(group) for runs, group in zip(versions, group_of, strict=True)}
    groups = defaultdict(list)
    for work in works:
        if work.shingles in names:
            groups[names[work.shingles]].append(work)
    return [group for group in groups.values() if len(group) > 1]


def _jaccard(a: Shingles, b: Shingles) -> float:
    common = len(a & b)
    return common / (len(a) + len(b) - common)


def _word_runs(text: str) -> Shingles:
    """Leaves out formulas and numbers, which right answers have in common."""
    return _runs(WORD.findall(NOT_WORDS.sub(" ", text)[:LONGEST].casefold()), WORDS_IN_RUN)


def _token_runs(code: str, names: set[str]) -> Shingles:
    """Leaves out comments and spacing, and makes all names that the student chose the same."""
    tokens = TOKEN.findall(NOT_CODE.sub("", code[:LONGEST]))
    return _runs([t if t in names or not t.isidentifier() else "" for t in tokens], TOKENS_IN_RUN)


def _runs(words: list[str], length: int) -> Shingles:
    return frozenset(zip(*(words[start:] for start in range(length)), strict=False))
