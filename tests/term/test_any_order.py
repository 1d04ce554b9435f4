"""Whatever happens in a term, in whatever order, marks are kept, fit their answers and agree.

The machine keeps its own account of each student, and compares every view of the marks with it.
"""

import math
import re
import shutil
import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from goodfit_teach.nbgrader_ext.formgrader.api import CourseAPI
from goodfit_teach.store.lookups import load_markbook
from tests.classes import cell, edit_master
from tests.term.classroom import Classroom
from tests.term.killing import killed_at

DUE = datetime(2026, 5, 8, 12, tzinfo=UTC)
POLICY = 'timezone = "UTC"\n[late]\npercent_per_day = 10\n'
ESSAY = ("hw_1", "essay")
ANSWERS = {
    "short": {"essay": "Because."},
    "long": {"essay": "Because it is so."},
    "photo": {"photo": "AAAA"},
    "other photo": {"photo": "BBBB"},
    "corrected": {"below": "No, it is not."},
}
students = st.sampled_from(["ada", "li"])
answers = st.sampled_from(list(ANSWERS))
days = st.integers(0, 3)


@dataclass
class Account:
    answer: str = ""
    code: int = 0
    time: datetime = DUE
    extension: int = 0
    attempts: int = 0
    graded_answer: str = ""
    marks: dict = field(default_factory=dict)  # by answer: the score, and the points at the time
    entered: list = field(default_factory=list)
    behind_our_back: bool = False  # nbgrader's columns hold a change that no command has seen


class Term(RuleBasedStateMachine):
    def __init__(self, blank_room):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.room = Classroom(shutil.copytree(blank_room, self.scratch / "course"))
        self.accounts = {"ada": Account(), "li": Account()}
        self.points = self.graded_points = 4
        self.just_graded = False

    def teardown(self):
        shutil.rmtree(self.scratch)

    @initialize(answer=answers)
    def start(self, answer):
        self.room.enrol("id,name\nada,Ada Sample\nli,Li Sample\n")
        self.room.write("term.toml", POLICY)
        self.room.run("due", "hw_1", DUE.isoformat())
        for student in self.accounts:
            self.collect(student, answer, 6, late=student == "li", then_grade=False)
        self.grade(force=False)
        self.mark("li", 0.75)

    @rule(
        student=students,
        answer=answers,
        code=st.sampled_from([3, 6]),
        late=days,
        then_grade=st.booleans(),
    )
    def collect(self, student, answer, code, late, then_grade):
        account = self.accounts[student]
        account.answer, account.code, account.attempts = answer, code, account.attempts + 1
        account.time = DUE + timedelta(days=late, seconds=-account.attempts)
        self.room.write("sent/hw_1.ipynb", self.room.notebook(code, **ANSWERS[answer]))
        self.room.write("sent/timestamp.txt", account.time.isoformat())
        self.room.run("collect", "hw_1", "sent", "--student", student, "--replace")
        self.just_graded = False
        if then_grade:
            self.grade(force=False)

    @rule(force=st.booleans())
    def grade(self, force):
        self.room.grade("--jobs", 1, *["--force"] * force)
        for account in self.accounts.values():
            account.graded_answer, account.behind_our_back = account.answer, False
        self.graded_points, self.just_graded = self.points, True

    @rule(write=st.integers(1, 30))
    def kill_the_grader(self, write):
        killed_at(write, lambda: self.room.grade("--force", "--jobs", 1))
        self.just_graded = False
        self.marks_are_kept_and_fit_and_agree()
        self.grade(force=False)

    @rule()
    def lose_the_results(self):
        shutil.rmtree(self.room.course.autograded(), ignore_errors=True)
        self.just_graded = False

    @rule(student=students, share=st.sampled_from([0, 0.25, 1]), through_nbgrader=st.booleans())
    def mark(self, student, share, through_nbgrader=False):
        account, score = self.accounts[student], share * self.graded_points
        if through_nbgrader and not account.behind_our_back:
            with self.room.course.gradebook() as gradebook:
                gradebook.find_grade("essay", "hw_1", "hw_1", student).manual_score = score
                gradebook.db.commit()
            account.behind_our_back = True
        else:
            self.room.mark(student, essay=score)
            account.behind_our_back = False
        self.note(account, score)

    def note(self, account, score):
        if account.marks.get(account.graded_answer) != (score, self.graded_points):
            account.entered.append(score)
        account.marks[account.graded_answer] = score, self.graded_points

    @rule(points=st.sampled_from([0, 2, 4, 8]), then_grade=st.booleans())
    def change_the_points(self, points, then_grade):
        self.room.set_points(essay=points)
        self.points, self.just_graded = points, False
        if then_grade:
            self.grade(force=False)

    @rule(words=st.sampled_from(["Why?", "Why so?"]))
    def mend_the_question(self, words):
        edit_master(self.room.course, "hw_1", lambda n: n["cells"][3].update(source=words))
        guide = f"=== BEGIN SOLUTION ===\n{words} Just so.\n=== END SOLUTION ==="
        edit_master(self.room.course, "hw_1", lambda n: cell(n, "essay").update(source=guide))

    @rule()
    def rescale(self):
        self.grade(force=False)
        self.room.run("review", "hw_1", "--rescale")
        for account in self.accounts.values():
            score, then = account.marks.get(account.answer, (0, 0))
            if then not in (0, self.points):
                self.note(account, score / then * self.points)

    @rule(student=students, late=days, undo=st.booleans())
    def set_the_time(self, student, late, undo):
        time = DUE + timedelta(days=late)
        self.room.run("received", "hw_1", time.isoformat(), student)
        if undo:
            self.room.run("received", "hw_1", "--undo")
        else:
            self.accounts[student].time = time

    @rule(student=students, extra=days, through_nbgrader=st.booleans())
    def extend(self, student, extra, through_nbgrader):
        self.accounts[student].extension = extra
        if through_nbgrader:
            with self.room.course.gradebook() as gradebook:
                gradebook.grant_extension("hw_1", student, days=extra)
            self.accounts[student].behind_our_back = True
        else:
            self.room.run(
                "extend", "hw_1", student, *(["--days", extra] if extra else ["--remove"])
            )

    def expected_total(self, account):
        score, points = account.marks.get(account.answer, (None, None))
        if points != self.points:
            return None
        days_late = max(0, math.ceil((account.time - DUE) / timedelta(days=1)) - account.extension)
        return round((account.code + score) * (1 - days_late / 10), 4)

    @invariant()
    def marks_are_kept_and_fit_and_agree(self):
        room = self.room
        book, exported = load_markbook(room.course, "hw_1"), room.exported()
        room.run("feedback", "hw_1", "--no-release")
        room.run("report", "hw_1")
        api = CourseAPI(config=room.course.config)
        formgrader = {row["student"]: row for row in api.get_submissions("hw_1")}
        nbgrader, totals = room.nbgraders_totals(), []
        for student, account in self.accounts.items():
            history = book.history[student].get(("mark", ESSAY), [])
            assert [entry.given.score for entry in history] == account.entered
            assert all(entry.who and entry.at for entry in history)

            row, page = exported[student], room.course.feedback(student, "hw_1") / "hw_1.html"
            if row["status"] == "stale":
                assert not (self.just_graded or row["score"] or page.exists())
                assert not formgrader[student]["autograded"]
                continue
            total = self.expected_total(account)
            assert (float(row["score"]) if row["score"] else None) == total
            shown = re.search(r'class="total"><b>(.*)</b> / ([\d.]+)</p>', page.read_text("utf-8"))
            if total is None:
                assert shown is None and row["status"] in ("needs review", "needs marking")
                assert (row["status"] == "needs review") == bool(account.entered)
                continue
            assert total <= float(row["max_score"]) == 6 + self.points
            assert shown.groups() == (row["score"], row["max_score"])
            assert formgrader[student]["score"] == total
            assert account.behind_our_back or nbgrader[student] == total
            totals.append(total)
        report = (room.root / "reports/hw_1.html").read_text("utf-8")
        assert f"Fully marked</dt><dd>{len(totals)} " in report
        if len(totals) == 2:
            assert f"Mean {round(sum(totals) / 2, 2):g};" in report


@pytest.mark.sweep
def test_any_order_of_events(blank_room):
    # A failure is shown as it was found: shrinking it would grade for many minutes.
    limits = settings(max_examples=6, stateful_step_count=8, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Term(blank_room), settings=limits)
