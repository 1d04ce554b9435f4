"""The term's commands with the real build, exchange and grader."""

import json

import nbformat

from goodfit_teach.demo.submissions import made_up_submissions
from goodfit_teach.exchange import actions
from goodfit_teach.grades.totals import load_grades
from tests import classes
from tests.term.classroom import POLICY, Classroom


def test_from_release_to_a_late_mark(course, monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    room = Classroom(course.root)
    room.write("term.toml", POLICY)
    built = (course.released("toy") / "toy.ipynb").read_bytes()
    room.run("release", "toy", "--due", "2020-05-07 11:59 PM")
    room.run("due", "toy", "2020-05-08 11:59 PM")
    said = "Friday 2020-05-08 23:59 America/New_York (UTC-04:00)"
    assert said in room.run("release", "toy")
    assert (course.released("toy") / "toy.ipynb").read_bytes() == built

    (course.root / "work").mkdir(exist_ok=True)
    actions.run(course, "FetchAssignment", "toy")
    path = course.root / "work/toy/toy.ipynb"
    fetched = nbformat.read(path, 4)
    nbformat.validate(fetched)
    assert said in fetched.cells[0].source and "10%" in fetched.cells[0].source
    assert len(fetched.cells) == len(json.loads(built)["cells"]) + 1

    fetched.cells[1:] = classes.solved(course, "toy")["cells"]
    path.write_text(json.dumps(fetched), encoding="utf-8")
    actions.run(course, "Submit", "toy")
    assert "(1 new)" in room.run("collect", "toy")
    assert "(1 unchanged)" in room.run("collect", "toy")
    room.run("grade", "toy")
    (grade,) = load_grades(course, "toy").values()
    assert all(cell.score in (None, cell.points) for cell in grade.cells.values())
    assert grade.penalty == grade.earned > 0 and not grade.result.repairs


def test_the_grader_finds_the_mistakes_that_were_planted(course):
    made_up = list(made_up_submissions(course, "toy", 12))
    assert made_up == list(made_up_submissions(course, "toy", 12))
    assert len({s.notebooks["toy.ipynb"] for s in made_up}) == 12
    assert any(s.mistakes for s in made_up)
    for submission in made_up:
        classes.submit(course, submission.student, "toy", submission.notebooks["toy.ipynb"])
    Classroom(course.root).run("grade", "toy")
    for submission in made_up:
        marks = classes.result(course, submission.student, "toy").marks
        named = {m.title: f.mistake for m in marks for f in m.findings if f.mistake}
        assert named == submission.mistakes


def test_collecting_from_an_empty_exchange_asks_for_the_download(room):
    assert "`goodfit collect hw_1 DOWNLOAD.zip`" in room.run("collect", "hw_1")
