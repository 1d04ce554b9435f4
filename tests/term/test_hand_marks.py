"""A person's mark stays while its answer and points do, waits when they change, and is kept."""

import csv
import itertools
import json
import shutil
import sqlite3
from contextlib import closing

import nbformat
import pytest

from goodfit_teach.errors import CourseError
from goodfit_teach.grades.editing import editing, reconcile
from goodfit_teach.store.entries import Given
from goodfit_teach.store.masters import load_master
from tests.classes import cell, code, edit_master
from tests.cycle.commands import run
from tests.term.classroom import POLICY, Classroom
from tests.term.killing import killed_at

pytestmark = pytest.mark.sweep

LATER = "2026-05-02 12:00 UTC"
ESSAY = ("hw_1", "essay")


def test_marks_on_a_pdf_outlast_a_time_and_a_regrade(room):
    room.write("term.toml", POLICY)
    room.run("due", "hw_1", "2026-05-08 23:59")
    room.run("collect", "hw_1", room.zip({"sampleada_LATE_101_1_work.pdf": b"%PDF"}))
    room.grade()
    room.mark("ada", "Read from the PDF.", code=6, essay=4)
    assert "goodfit received hw_1 WHEN ada" in room.exported()["ada"]["note"]
    room.run("received", "hw_1", "2026-05-09 09:00", "ada")
    for options in [(), ("--force",)]:
        room.grade(*options)
        assert room.state("ada") == ("marked", 9)
        assert room.grade_of("ada").comments == {ESSAY: "Read from the PDF."}
    room.run("collect", "hw_1", room.zip({"sampleada_101_2_work.pdf": b"%PDF, again"}, day=10))
    room.grade()
    assert room.state("ada") == ("needs review", None)


def autosave(path):
    """Saves a notebook as JupyterLab does after opening it."""
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.99"}
    notebook.cells.append(nbformat.v4.new_code_cell())
    for each in notebook.cells:
        each.metadata.trusted = True
    nbformat.write(notebook, path)
    (path.parent / ".ipynb_checkpoints").mkdir()
    shutil.copy(path, path.parent / ".ipynb_checkpoints")


def test_opening_a_notebook_or_mending_its_words_changes_nothing(marked):
    marked.run("feedback", "hw_1")
    before = marked.exported()
    master = marked.root / "source/hw_1/hw_1.ipynb"
    autosave(master)
    autosave(marked.course.submitted("ada", "hw_1") / "hw_1.ipynb")
    text = master.read_text(encoding="utf-8")
    for old, new in {
        "that many": "so many",
        "Any reason": "A reason",
        "def score():": 'def score( ):  # mended\\n    \\"Returns the score.\\"',
    }.items():
        assert old in text
        text = text.replace(old, new)
    master.write_text(text, encoding="utf-8")
    assert marked.exported() == before
    assert "for 3 students" in marked.run("feedback", "hw_1")
    assert "0 graded, 3 unchanged" in marked.grade()
    marked.grade("--force")
    assert marked.exported() == before


@pytest.mark.parametrize(
    "change",
    [
        lambda n: cell(n, "code").update(source="score() + 0"),
        lambda n: cell(n, "code").update(source="### BEGIN HIDDEN TESTS\nscore()"),
        lambda n: cell(n, "essay")["metadata"]["nbgrader"].update(points=5),
        lambda n: n["cells"].append(code("limit = 3")),
    ],
)
def test_a_change_that_can_move_a_mark_makes_results_stale(marked, change):
    edit_master(marked.course, "hw_1", change)
    assert marked.state("ada") == ("stale", None)


@pytest.mark.parametrize(
    ("points", "rescaled", "kept"), [(2, 6, None), (0, 4.5, None), (8, 10.5, 7.5)]
)
def test_a_mark_is_held_when_its_points_change(marked, points, rescaled, kept):
    marked.mark("ada", "Good.")
    marked.set_points(essay=points)
    assert "goodfit review hw_1" in marked.grade()
    assert marked.state("ada") == ("needs review", None)
    assert marked.grade_of("ada").comments == {ESSAY: "Good."}
    assert marked.nbgraders_totals()["ada"] == 4.5
    sheet = marked.write("in.csv", "Username,hw_1\nada,\n")
    marked.run("export", "out.csv", "--into", sheet)
    assert (marked.root / "out.csv").read_bytes() == sheet.read_bytes()
    listed = marked.run("review", "hw_1")
    assert "ada, essay: 3 of 4, by a marker" in listed and f"now worth {points}" in listed

    copy = Classroom(shutil.copytree(marked.root, marked.root.with_name("copy")))
    copy.run("review", "hw_1", "--keep")
    assert copy.grade_of("ada").total == kept
    assert "Nothing is held" in marked.run("review", "hw_1", "--rescale")
    assert marked.state("ada") == ("marked", rescaled)
    assert marked.nbgraders_totals()["ada"] == rescaled


def test_a_build_holds_marks_and_the_old_points_bring_them_back(marked):
    marked.set_points(essay=1)
    marked.run("build", "hw_1")
    assert marked.nbgraders_totals()["ada"] == 4.5
    marked.set_points(essay=4)
    marked.run("build", "hw_1")
    assert marked.state("ada") == ("marked", 7.5)


@pytest.mark.parametrize("build_again", [False, True])
def test_points_that_were_built_and_then_put_back_leave_no_trace(marked, build_again):
    master = marked.root / "source/hw_1/hw_1.ipynb"
    before, original = marked.exported(), master.read_bytes()
    marked.set_points(code=1.5, essay=3)
    edit_master(marked.course, "hw_1", lambda n: cell(n, "code").update(source="score() / 4"))
    marked.run("build", "hw_1")
    assert max(marked.nbgraders_totals().values()) <= 4.5
    master.write_bytes(original)
    if build_again:
        marked.run("build", "hw_1")
    assert marked.state("li") == ("stale", None)
    marked.grade()
    assert marked.exported() == before


def test_a_grader_that_is_killed_at_any_write_loses_no_mark(room):
    room.marked("ada", essay=3)
    room.hand_in("ada", LATER, room.notebook(essay="Another."))
    for write in itertools.count(1):
        copy = Classroom(shutil.copytree(room.root, room.root.with_name(f"copy{write}")))
        killed = killed_at(write, copy.grade)
        assert copy.state("ada") in [("stale", None), ("needs review", None)]
        assert "3 of 4, by a marker" in copy.run("review", "hw_1", "--history")
        if not killed:
            break
    assert write > 6


def test_archiving_the_work_and_the_master_changes_no_total_of_nbgraders(marked):
    marked.write("term.toml", POLICY)
    marked.run("due", "hw_1", "2026-04-30 23:59")
    shutil.rmtree(marked.course.source("hw_1"))
    shutil.rmtree(marked.course.submitted("ada"))
    reconcile(marked.course)
    assert marked.nbgraders_totals()["ada"] == 6.75


def test_an_override_is_held_when_its_points_rise_and_can_be_dropped(marked):
    marked.mark("ada", code=6)
    marked.mark("bo_li", code=1)
    marked.set_points(code=12)
    edit_master(marked.course, "hw_1", lambda n: cell(n, "code").update(source="2 * score()"))
    marked.grade()
    assert "no cell 'cod'" in marked.refuses("review", "hw_1", "--cell", "cod", "--drop")
    marked.run("review", "hw_1", "ada", "--cell", "code", "--drop")
    assert marked.state("ada") == ("marked", 9 + 3)
    assert marked.state("bo_li") == ("needs review", None)


@pytest.mark.parametrize("lose_autograded", [False, True])
def test_only_a_changed_answer_is_marked_again(room, lose_autograded):
    again = {
        "ada": {"photo": "BBBB"},
        "bo_li": {"photo": "AAAA", "below": "No: it is the other way round."},
        "li": {"photo": "AAAA", "essay": "Because not."},
        "00417": {"photo": "AAAA", "essay": "Because.\n", "code": 5},
    }
    for student in again:
        room.hand_in(student, None, room.notebook(photo="AAAA"))
    room.grade()
    for student, changes in again.items():
        room.mark(student, "Well put.", essay=3)
        room.hand_in(student, None, room.notebook(**changes))
    if lose_autograded:
        shutil.rmtree(room.course.autograded())
    assert "3 students: ada, bo_li, li" in room.grade()
    assert room.state("00417") == ("marked", 8)
    assert "Rescaled 0" in room.run("review", "hw_1", "--rescale")
    for student in ("ada", "bo_li", "li"):
        assert room.state(student) == ("needs review", None)
        assert not room.grade_of(student).comments

    room.mark("ada", essay=1, who="another")
    room.run("review", "hw_1", "bo_li", "--keep")
    room.run("collect", "hw_1", ".goodfit/attempts/hw_1/li/1", "--student", "li", "--replace")
    room.grade()
    assert [room.grade_of(student).total for student in ("ada", "bo_li", "li")] == [7, 9, 9]
    assert room.grade_of("li").comments == room.grade_of("bo_li").comments == {ESSAY: "Well put."}
    _, comment, first, second = room.run("review", "hw_1", "ada", "--history").splitlines()
    assert "'Well put.'" in comment
    assert first.startswith("  3 of 4, by a marker on 20") and "the earlier answer" in first
    assert second.startswith("  1 of 4, by another on 20") and "this answer (counts)" in second


def test_a_mended_question_is_no_part_of_the_answer(marked):
    again = marked.notebook(6)  # from the copy that was fetched before
    edit_master(marked.course, "hw_1", lambda n: n["cells"][3].update(source="Why, exactly?"))
    marked.hand_in("ada", LATER, again)
    marked.grade()
    assert marked.state("ada") == ("marked", 9)


def test_a_picture_beside_the_notebook_is_part_of_the_answer(room):
    def hand_in(picture, day):
        files = {"ada/hw_1.ipynb": room.notebook(essay="![](my%20plot.png)")}
        room.run("collect", "hw_1", room.zip(files | {"ada/my plot.png": picture}, day=day))
        room.grade()

    hand_in(b"one", 1)
    room.mark("ada", essay=4)
    hand_in(b"two", 2)
    assert room.state("ada") == ("needs review", None)


def test_a_mark_for_an_answer_that_has_gone_or_out_of_range_is_refused(marked):
    with editing(marked.course, "hw_1") as edit:
        read = edit.book.answer("li", ESSAY)
    marked.hand_in("li", LATER, marked.notebook(essay="Another."))
    marked.grade()
    for given, answer, cause in [
        (Given(2), read, "has changed"),
        (Given(4.5), None, "from 0 to 4"),
        (Given(float("nan")), None, "from 0 to 4"),
        (Given(1, -1), None, "Extra credit"),
    ]:
        with pytest.raises(CourseError, match=cause), editing(marked.course, "hw_1") as edit:
            edit.book.enter("li", "mark", ESSAY, given, who="a marker", answer=answer)
    assert marked.state("li") == ("needs marking", None)


def test_a_mark_above_the_points_from_nbgraders_api_is_held(marked):
    with marked.course.gradebook() as gradebook:
        gradebook.find_grade("essay", "hw_1", "hw_1", "li").manual_score = 9
        gradebook.db.commit()
    assert marked.state("li") == ("needs review", None)
    marked.run("review", "hw_1", "--rescale")
    assert marked.state("li") == ("marked", 10)


def test_nbgrader_export_has_todays_penalty(marked):
    marked.run("due", "hw_1", "2026-04-30 23:59 UTC")
    marked.write("term.toml", POLICY)
    with marked.course.gradebook() as gradebook:
        gradebook.find_grade("essay", "hw_1", "hw_1", "li").manual_score = 4
        gradebook.db.commit()
    run(marked.root, "nbgrader", "export", "--assignment", "hw_1")
    with (marked.root / "grades.csv").open(encoding="utf-8") as file:
        theirs = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert theirs == {"ada": 6.75, "bo_li": 0, "li": 9, "00417": 0}
    assert theirs == {s: float(row["score"] or 0) for s, row in marked.exported().items()}


@pytest.mark.parametrize("way_back", ["goodfit", "nbgrader"])
def test_a_dropped_student_leaves_and_comes_back_with_their_marks(marked, way_back):
    marked.run("due", "hw_1", "2026-04-30 23:59 UTC")
    marked.run("extend", "hw_1", "ada", "--days", 2)
    marked.run("feedback", "hw_1")
    with marked.course.gradebook() as gradebook:
        gradebook.find_grade("code", "hw_1", "hw_1", "ada").manual_score = 5
        gradebook.db.commit()
    before = marked.exported()["ada"]
    run(marked.root, "nbgrader", "db", "student", "remove", "ada", "--force")
    assert "dropped from the class: ada" in marked.grade("--force")
    assert sorted(marked.exported()) == sorted(marked.students()) == ["00417", "bo_li", "li"]
    marked.run("report", "hw_1")
    assert "2 <small>of 3" in (marked.root / "reports/hw_1.html").read_text(encoding="utf-8")
    assert "for 2 students" in marked.run("feedback", "hw_1")
    assert not (marked.root / "feedback/ada/hw_1/hw_1.html").exists()

    if way_back == "goodfit":
        assert "back with their marks: ada" in marked.enrol()
    else:
        details = ["--first-name=Ada", "--last-name=Sample", "--email=ada@example.edu"]
        run(marked.root, "nbgrader", "db", "student", "add", "ada", *details)
    assert marked.exported()["ada"] == before
    assert marked.nbgraders_totals()["ada"] == float(before["score"]) == 8


def test_reading_commands_change_nothing_that_is_stored(marked):
    marked.run("due", "hw_1", "2026-04-30 23:59 UTC")
    marked.write("term.toml", POLICY)
    before = marked.snapshot()
    marked.run("export", "marks.csv")
    for command in ("report", "feedback", "due", "review"):
        marked.run(command, "hw_1")
    after = marked.snapshot()
    assert {path: after[path] for path in before} == before
    new = {path.relative_to(marked.root).parts[0] for path in after.keys() - before.keys()}
    assert new == {"marks.csv", "reports", "feedback"} | ({"exchange"} & new)


def test_unknown_fields_are_passed_over_and_a_newer_format_is_named(marked):
    path = marked.course.autograded("ada", "hw_1") / "result.json"
    saved = json.loads(path.read_bytes())
    saved["novelty"] = saved["marks"][0]["novelty"] = saved["marks"][0]["findings"][0]["new"] = 1
    path.write_text(json.dumps(saved), encoding="utf-8")
    assert marked.state("ada") == ("marked", 7.5)
    path.write_text(json.dumps(saved | {"format": 99}), encoding="utf-8")
    for command in [("grade", "hw_1", "--force"), ("export", "marks.csv")]:
        assert "result.json was written by a newer goodfit" in marked.refuses(*command)
    path.write_text('{"marks": 3}', encoding="utf-8")
    assert "1 graded" in marked.grade() and marked.state("ada") == ("marked", 7.5)

    with closing(sqlite3.connect(marked.root / "gradebook.db")) as db, db:
        db.execute("UPDATE goodfit_format SET version = 99")
    assert "The gradebook was written by a newer goodfit" in marked.refuses("export", "marks.csv")


def test_a_header_and_stated_marks_are_part_of_the_build(room):
    def header(text):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text, id="h")])
        room.write("source/header.ipynb", nbformat.writes(notebook))

    with (room.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write('c.IncludeHeaderFooter.header = "source/header.ipynb"\n')
    header("Spring term")
    room.run("build", "hw_1")
    room.run("build", "hw_1", "--check")
    header("Autumn term")
    assert "Stale: assignments/hw_1" in room.run("build", "hw_1", "--check", code=1)
    room.set_points(essay=2.5)
    room.run("build", "hw_1")
    built = (room.root / "assignments/hw_1/hw_1.ipynb").read_text(encoding="utf-8")
    assert "Autumn term" in built and "**Marks:** 8.5, of which 2.5 are for a written" in built


def test_a_question_states_its_own_points(course):
    def edit(notebook):
        notebook["cells"][-2]["source"] = "**Question 1 (3 marks).** Why?"
        cell(notebook, "why")["metadata"]["nbgrader"]["points"] = 1

    edit_master(course, "toy", edit)
    assert (
        "Question 1 (1 mark)."
        in load_master(course, "toy").notebooks[0].cells[-2].released["source"]
    )


def test_a_question_s_old_wording_is_not_taken_for_an_answer(room):
    def reword(notebook):
        (question,) = (c for c in notebook["cells"] if "Why do you want" in "".join(c["source"]))
        question["source"] = "## Why\n\nWhat are they good for?"

    room.hand_in("ada", content=room.notebook(essay="YOUR ANSWER HERE"))
    room.grade()
    edit_master(room.course, "hw_1", reword)
    room.run("grade", "hw_1", "--force")
    assert room.grade_of("ada").cells[ESSAY].score == 0
