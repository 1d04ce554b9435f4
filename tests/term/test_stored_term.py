"""A term that goodfit 1.0.0 stored opens whole.

The zip is that release's course folder, with the marks.csv that it exported. In `toy`, ada has an
override, extra credit and a comment; bo handed in twice, and late; cy has an extension and a photo;
di's PDF is marked by hand; ed is flagged late; flo is unmarked; gus has only an extension; and the
time of hal was given with `goodfit received`.
"""

import csv
import itertools
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from goodfit_teach.grades.totals import load_grades
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_people
from tests.classes import cell, edit_master
from tests.cycle.commands import run
from tests.term.classroom import Classroom
from tests.term.killing import killed_at


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("term_of_version_1.zip")) as archive:
        archive.extractall(tmp_path / "course")
    return Classroom(tmp_path / "course")


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def exports_the_same(room, notes=True):
    room.run("export", "now.csv")
    then, now = (
        [row | ({} if notes else {"note": ""}) for row in table(room.root / name)]
        for name in ("marks.csv", "now.csv")
    )
    for row in then:  # The advice names today's marking page.
        advice = f"with `goodfit mark {row['assignment']}`"
        row["note"] = row["note"].replace("in Formgrader", advice)
    assert now == then and sum(row["status"] == "marked" for row in now) == 6


def nbgraders_schema(room):
    with closing(sqlite3.connect(room.root / "gradebook.db")) as db:
        query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'goodfit%'"
        return db.execute(query).fetchall()


def test_it_exports_the_same_marks_at_once_and_after_a_regrade(old):
    files, schema = old.snapshot(), nbgraders_schema(old)
    exports_the_same(old)
    changed = [path.name for path in files if path.read_bytes() != files[path]]
    assert (changed, nbgraders_schema(old)) == (["gradebook.db"], schema)
    assert load_people(old.course).require("N2") == "cy"
    assert "0 graded, 7 unchanged" in old.run("grade", "toy")
    for assignment in ("toy", "plain"):
        assert "review" not in old.run("grade", assignment, "--force")
    exports_the_same(old, notes=False)
    assert load_grades(old.course, "toy")["ada"].comments == {("toy", "why"): "Nearly."}
    assert "2.5 of 3 plus 0.5 extra" in old.run("review", "toy", "ada", "--history")

    old.run("received", "toy", "--undo", "hal")
    assert load_grades(old.course, "toy")["hal"].status == "time unknown"
    assert "1 older" in old.run("collect", "toy", ".goodfit/attempts/toy/bo/1", "--student", "bo")


def test_the_seed_of_either_format_draws_the_same_inputs(old):
    path = old.course.private / "seed"
    bare = path.read_text(encoding="utf-8")
    exports_the_same(old)
    assert (path.read_text(encoding="utf-8"), old.course.seed) == (bare, int(bare))
    path.write_text(json.dumps({"format": 2, "seed": bare}), encoding="utf-8")
    assert "0 graded, 7 unchanged" in old.run("grade", "toy")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        ('{"format": 9, "seed": "1"}', "newer goodfit"),
        ('{"format": 2}', "damaged"),
        ("", "damaged"),
    ],
)
def test_a_seed_that_cannot_be_read_is_refused_and_kept(old, saved, cause):
    (path := old.course.private / "seed").write_text(saved, encoding="utf-8")
    assert cause in old.refuses("grade", "toy")
    assert path.read_text(encoding="utf-8") == saved


def test_a_new_seed_has_a_version_and_outlasts_a_kill(old):
    (path := old.course.private / "seed").unlink()
    assert killed_at(1, lambda: Course.open(old.root).seed) and not path.exists()
    seed = Course.open(old.root).seed
    assert json.loads(path.read_bytes()) == {"format": 2, "seed": str(seed)}


def resubmit(room, student, edit):
    path = room.course.submitted(student, "toy") / "toy.ipynb"
    edit(notebook := json.loads(path.read_bytes()))
    path.write_text(json.dumps(notebook), encoding="utf-8")


@pytest.mark.parametrize("before_the_upgrade", [False, True])
def test_old_marks_know_their_answers(old, before_the_upgrade):
    if not before_the_upgrade:
        exports_the_same(old)
    resubmit(old, "bo", lambda n: cell(n, "slope").update(source="slope = None"))
    resubmit(
        old, "cy", lambda n: cell(n, "why")["attachments"]["p.png"].update({"image/png": "BB"})
    )
    assert load_grades(old.course, "toy")["bo"].status == "stale"
    old.run("grade", "toy")
    grades = load_grades(old.course, "toy")
    assert (grades["bo"].total, grades["cy"].status) == (8.8, "needs review")


def test_marks_outlast_lost_results_and_checks_that_had_changed(old):
    shutil.rmtree(old.course.autograded("cy"))
    edit_master(old.course, "toy", lambda n: cell(n, "setup")["source"].append("\nimport math"))
    assert load_grades(old.course, "toy")["ada"].status == "stale"
    old.run("grade", "toy")
    exports_the_same(old, notes=False)


def test_dropping_a_student_may_be_the_first_command(old):
    run(old.root, "nbgrader", "db", "student", "remove", "cy", "--force")
    assert "cy" not in load_grades(old.course, "toy")
    old.enrol("id,first_name,last_name,email\ncy,Cy,Sample,cy@example.edu\n")
    exports_the_same(old)


def test_the_upgrade_may_be_killed_at_any_write(old):
    before = (old.root / "gradebook.db").read_bytes()
    for write in itertools.count(1):
        (old.root / "gradebook.db").write_bytes(before)
        killed = killed_at(write, lambda: old.run("due", "toy"))
        exports_the_same(old)
        if not killed:
            break
    assert write > 20
