"""An assignment, uploaded alone to a machine like Colab's, done, downloaded and graded."""

import base64
import io

import nbformat
from PIL import Image

from goodfit.checks.report import marks_shown
from goodfit_teach.notebooks.first_cell import FOLDER
from tests.classes import marks
from tests.colab.machine import as_colab_saves
from tests.cycle.commands import run

COLOURS = {"jupyter": "red", "colab": "teal", "bare": "gold"}  # of each student's picture


def sketch(colour):
    Image.new("RGB", (40, 30), colour).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()


def answered(path, solution):
    notebook = nbformat.read(path, 4)
    answers = {cell.id: cell.source for cell in nbformat.read(solution, 4).cells}
    asked = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]
    for cell in asked:
        cell.source = answers[cell.id]
    written = [cell for cell in asked if cell.cell_type == "markdown"][-1]
    written.source += "\n\n![My sketch](attachment:sketch.png)"
    written.attachments = {"sketch.png": {"image/png": sketch("black")}}
    return notebook


def written_answers(course, student, assignment):
    cells = nbformat.read(course.autograded(student, assignment) / f"{assignment}.ipynb", 4).cells
    asked = [c for c in cells if c.metadata.get("nbgrader", {}).get("solution")]
    return {c.metadata.nbgrader.grade_id: c.source.partition("![My sketch]")[0] for c in asked}


def test_its_checks_pass_and_what_colab_saves_earns_the_same(
    teaching, drive, machine, assignment, tmp_path
):
    name = f"{assignment}.ipynb"
    given = drive / FOLDER / "assignments" / assignment / name
    done = machine.run(answered(given, teaching.solution(assignment) / name))
    streams = [o for cell in done.cells for o in cell.get("outputs", []) if "text" in o]
    assert [stream.text for stream in streams if stream.name == "stderr"] == []
    shown = marks_shown("".join(stream.text for stream in streams))

    copies = {
        "jupyter": nbformat.writes(done).encode(),
        "colab": as_colab_saves(done, keeps_metadata=True),
        "bare": as_colab_saves(done, keeps_metadata=False),
    }
    for student, content in copies.items():
        content = content.replace(sketch("black").encode(), sketch(COLOURS[student]).encode())
        (file := tmp_path / f"Copy_of_{name}").write_bytes(content)
        run(teaching.root, "goodfit", "collect", assignment, file, "--student", student)
    run(teaching.root, "goodfit", "grade", assignment)
    with teaching.gradebook() as gradebook:
        submission = gradebook.find_submission(assignment, "jupyter")
        assert submission.code_score == submission.max_code_score == sum(shown.values())
    for student in ("colab", "bare"):
        for read in (marks, written_answers):
            assert read(teaching, student, assignment) == read(teaching, "jupyter", assignment)

    run(teaching.root, "goodfit", "mark", assignment, "--split", "1", "--out", tmp_path / "packs")
    (pack,) = (tmp_path / "packs").glob("*.html")
    page = pack.read_text(encoding="utf-8")
    assert [student for student in copies if sketch(COLOURS[student]) not in page] == []
