"""One handout after another, unpacked over a student's folder with "replace all"."""

import json
import zipfile

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from goodfit.handout.merge import merge
from goodfit_teach.authoring.course_order import listed
from goodfit_teach.store.course import Course
from tests.classes import ROOT, edit_master, marks, solved, submit
from tests.cycle.commands import run
from tests.handout.student import hand_out

TOY, LECTURE = "assignments/toy/toy.ipynb", "course/one.ipynb"
TABLE = """Go on to [the last lecture](two.ipynb) if you know all this.

| [One](one.ipynb) | [toy](../assignments/toy/toy.ipynb) |
| [Two](two.ipynb) | [plain](../assignments/plain/plain.ipynb) |
"""


@pytest.fixture
def course(course):
    (course.root / "course").mkdir()
    for name, text in {"start": TABLE, "one": "Frist.", "two": "Second.", "draft": "?"}.items():
        cells = [new_markdown_cell(text), new_code_cell("rate = 1")]
        nbformat.write(new_notebook(cells=cells), course.root / f"course/{name}.ipynb")
    return course


def change(path, edit):
    notebook = nbformat.read(path, 4)
    edit(notebook.cells)
    nbformat.write(notebook, path)
    return path.read_bytes()


def sources(path):
    notebook = json.loads(path.read_bytes())
    assert len({cell["id"] for cell in notebook["cells"]}) == len(notebook["cells"])
    nbformat.validate(notebook)
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["id"] != "find-files"]


def answer(course, home):
    worked = {cell["id"]: cell["source"] for cell in solved(course, "toy")["cells"]}

    def fill_in(cells):
        for cell in cells:
            cell.source = worked.get(cell.id, cell.source)
        cells.insert(2, new_code_cell("mine = 'a cell of my own'"))

    return change(home / TOY, fill_in)


def test_each_week_adds_what_is_open_and_keeps_what_was_written(course, home):
    said = hand_out(course, home, "--through", "toy")
    assert "Lectures: 1. Assignments: 1." in said
    assert "has them: draft." in said
    notebooks = {path.stem for path in home.glob("[!.]*/**/*.ipynb")}
    assert notebooks == {"start", "one", "toy"}
    work = answer(course, home)
    notes = change(home / LECTURE, lambda cells: cells[-1].update(source="rate = 2"))

    hand_out(course, home)
    assert (home / TOY).read_bytes() == work
    assert (home / LECTURE).read_bytes() == notes
    assert sources(home / "course/two.ipynb")[0] == "Second."
    assert (home / "assignments/plain/numbers.txt").is_file()


def test_a_correction_reaches_begun_work_which_still_earns_its_marks(course, home):
    hand_out(course, home)
    work = answer(course, home)
    written = sources(home / TOY)
    change(home / LECTURE, lambda cells: cells[-1].update(source="rate = 2"))
    (home / "assignments/plain/numbers.txt").write_text("mine")

    edit_master(course, "toy", lambda n: n["cells"][0].update(source="# The corrected title"))
    change(course.root / LECTURE, lambda cells: cells[0].update(source="First."))
    change(course.root / "course/two.ipynb", lambda cells: cells[0].update(source="Next."))
    with (course.source("plain") / "numbers.txt").open("a") as numbers:
        numbers.write("\n")
    assert "Built again from source/: plain, toy." in hand_out(course, home)

    notice, *cells = sources(home / TOY)
    assert cells == ["# The corrected title", *written[1:]]
    (backup,) = home.glob("backups/assignments/toy/*")
    assert backup.read_bytes() == work
    assert backup.name in notice
    assert sources(home / LECTURE)[1:] == ["First.", "rate = 2"]
    assert sources(home / "course/two.ipynb") == ["Next.", "rate = 1"]
    assert (home / "assignments/plain/numbers.txt").read_text() == "mine"
    (beside,) = home.glob("assignments/plain/numbers-new-*.txt")
    assert beside.read_bytes() == (course.source("plain") / "numbers.txt").read_bytes()

    submit(course, "merged", "toy", (home / TOY).read_bytes())
    submit(course, "model", "toy", solved(course, "toy"))
    run(course.root, "goodfit", "grade", "toy")
    assert marks(course, "merged", "toy") == marks(course, "model", "toy")
    assert sum(marks(course, "merged", "toy").values()) > 0


def test_work_begun_in_a_handout_that_kept_no_record_is_kept(course, home):
    (home / TOY).parent.mkdir(parents=True)
    (home / TOY).write_bytes((course.released("toy") / "toy.ipynb").read_bytes())
    answer(course, home)
    written = sources(home / TOY)
    (home / "course").mkdir()
    (home / LECTURE).write_bytes(b'{"cells": [cut short')
    run(course.root, "goodfit", "due", "toy", "2030-03-01 23:59 UTC")
    hand_out(course, home, "--through", "toy")
    _, due, *cells = sources(home / TOY)
    assert "Due" in due
    assert cells == written
    assert (home / LECTURE).read_bytes() == b'{"cells": [cut short'


def test_what_release_1_0_0_wrote_is_not_taken_for_the_students():
    name = "assignments/a4_normalization/a4_normalization.ipynb"
    with zipfile.ZipFile(ROOT / "tests/setup/course_1.0.0.zip") as archive:
        mine = json.loads(archive.read(name))
    mine["cells"].append(new_code_cell("mine = 1"))
    new = json.loads((ROOT / name).read_bytes())
    _, *cells = merge(mine, None, new, "Updated.")["cells"]
    expected = ["mine = 1", *("".join(cell["source"]) for cell in new["cells"])]
    assert sorted("".join(cell["source"]) for cell in cells) == sorted(expected)


def test_every_lecture_and_assignment_of_the_course_has_a_place():
    course = Course.open(ROOT)
    lectures = {path.stem for path in ROOT.glob("course/*.ipynb")} - {"start"}
    assert set(listed(course)) == lectures | set(course.assignments())


def test_a_class_is_told_only_what_holds_for_it(course, home):
    tagged = {"self-study": "The answers are in solutions/.", "exchange": "Use Assignment List."}
    cells = [new_markdown_cell(text, metadata={"tags": [tag]}) for tag, text in tagged.items()]
    edit_master(course, "toy", lambda notebook: notebook["cells"].extend(cells))
    hand_out(course, home, "--through", "toy")
    run(course.root, "goodfit", "release", "toy")
    built = sources(course.root / TOY)
    assert built[-2:] == list(tagged.values())
    assert sources(home / TOY) == built[:-2]
    (released,) = course.root.glob("exchange/*/outbound/toy/toy.ipynb")
    assert sources(released) == [*built[:-2], tagged["exchange"]]


@pytest.mark.parametrize(("last", "cause"), [("toi", "Did you mean toy?"), ("draft", "No table")])
def test_a_place_that_is_not_known_is_refused(course, last, cause):
    said = run(course.root, "goodfit", "handout", "week.zip", "--through", last, succeeds=False)
    assert cause in said
    assert not (course.root / "week.zip").exists()


KINDS = {"text": new_markdown_cell, "given": new_code_cell, "answer": new_code_cell}
FATES = st.sampled_from(["same", "changed", "deleted", "followed"])


@settings(max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(list(KINDS)), FATES, FATES), max_size=5), st.booleans())
def test_a_merge_keeps_every_line_of_the_student_and_every_correction(plan, known):
    def version(who, fates):
        cells = []
        for number, ((kind, *_), fate) in enumerate(zip(plan, fates, strict=True)):
            source = f"given {number}" + f"\n{who} {number}" * (fate == "changed")
            grading = {"nbgrader": {"grade_id": f"q{number}", "solution": True}}
            metadata = grading if kind == "answer" else {}
            if fate != "deleted":
                cells.append(KINDS[kind](source, id=f"c{number}", metadata=metadata))
            if fate == "followed":
                cells.append(new_code_cell(f"{who} {number}", id=f"{who}{number}"))
        return json.loads(json.dumps(new_notebook(cells=cells)))

    def lines(notebook):
        return [line for cell in notebook["cells"] for line in cell["source"].split("\n")]

    old = version("", ["same"] * len(plan)) if known else None
    mine, new = version("student", [p[1] for p in plan]), version("author", [p[2] for p in plan])
    merged = merge(mine, old, new, "Updated.")
    nbformat.validate(merged)
    assert {line for line in lines(mine) if "student" in line} <= set(lines(merged))
    if known:
        assert {line for line in lines(new) if "author" in line} <= set(lines(merged))
    assert lines(merge(merged, old, new, "Updated.")) == lines(merged)
