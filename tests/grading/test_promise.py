"""A student earns what their checks showed on right code, or a person is told why not.

Honest edits are run in a real kernel and through the grader. GOODFIT_EDITS=500 tries that many
notebooks, and GOODFIT_ASSIGNMENT=a2_l2 takes them from one of the course's own assignments.
"""

import json
import os
import random
import shutil

import nbformat
import pytest
from nbclient import NotebookClient

from goodfit.checks.report import marks_shown
from goodfit_teach.authoring.build import build
from goodfit_teach.autograder import time_limits
from goodfit_teach.grading.run import grade
from goodfit_teach.store.course import Course
from tests.classes import MASTERS, ROOT, cell, code, edit_master, new_course, result, solved, submit
from tests.grading import honest

CASES = int(os.environ.get("GOODFIT_EDITS", 20))
ASSIGNMENT = os.environ.get("GOODFIT_ASSIGNMENT", "toy")
pytestmark = pytest.mark.xdist_group("promise")


def run_in_a_kernel(notebooks, folder):
    """Saves each notebook's outputs in it. One kernel serves them all, emptied in between."""
    (folder / "site").mkdir()
    (folder / "site" / f"{honest.THEIRS}.py").write_text("one = 1")
    whole = nbformat.v4.new_notebook()
    whole.cells = [nbformat.v4.new_code_cell("import sys; sys.path.append('site')")]
    pairs = []
    for notebook in notebooks:
        whole.cells.append(nbformat.v4.new_code_cell("%reset -f"))
        for entry in [c for c in notebook["cells"] if c["cell_type"] == "code"]:
            whole.cells.append(nbformat.v4.new_code_cell(entry["source"]))
            pairs.append((entry, whole.cells[-1]))
    resources = {"metadata": {"path": folder}}
    NotebookClient(whole, timeout=600, allow_errors=True, resources=resources).execute()
    for entry, ran in pairs:
        entry["outputs"] = json.loads(json.dumps(ran.outputs))


def shown_in(notebook):
    outputs = [output for entry in notebook["cells"] for output in entry.get("outputs", [])]
    return marks_shown("".join(output.get("text", "") for output in outputs))


def earned(course, student, assignment="toy"):
    marks = result(course, student, assignment).marks
    return {mark.title: mark.earned for mark in marks if mark.kind == "exercise"}


@pytest.mark.sweep
def test_honest_edits_earn_what_the_kernel_showed(tmp_path):
    source = (MASTERS if ASSIGNMENT == "toy" else ROOT / "source") / ASSIGNMENT
    course = new_course(tmp_path / "course", source)
    bench = code("made = np.arange(3)") | {"id": "bench", "metadata": {"tags": ["experiment"]}}
    edit_master(course, ASSIGNMENT, lambda master: master["cells"].insert(2, bench))
    build(course, ASSIGNMENT)

    alone = [[edit] for edit in honest.EDITS]
    mixed = [random.Random(seed).sample(honest.EDITS, 2 + seed % 4) for seed in range(CASES)]
    notebooks, edits = {}, {}
    for number, chosen in enumerate(alone + mixed):
        rng, notebook = random.Random(number), solved(course, ASSIGNMENT)
        for step, edit in enumerate(chosen):
            edit(notebook, rng.choice(honest.functions(notebook)), f"mine{number}_{step}", rng)
        notebooks[f"s{number}"], edits[f"s{number}"] = notebook, [e.__name__ for e in chosen]
        submit(course, f"s{number}", ASSIGNMENT, notebook)  # before it has a check's output
    submit(course, "tidy", ASSIGNMENT, solved(course, ASSIGNMENT))
    run_in_a_kernel(
        notebooks.values(), shutil.copytree(course.released(ASSIGNMENT), tmp_path / "k")
    )
    grade(course, ASSIGNMENT)

    full, passes, lost = earned(course, "tidy", ASSIGNMENT), 0, []
    for student, notebook in notebooks.items():
        for name, marks in shown_in(notebook).items():
            passes += marks == full[name]
            if marks == full[name] != earned(course, student, ASSIGNMENT)[name]:
                lost.append((student, name, edits[student]))
    print(f"{len(notebooks)} notebooks, {passes} checks passed, {len(lost)} of them lost marks")
    assert lost == []
    assert passes > 0.8 * len(full) * len(notebooks)  # or the comparison would be an empty one


SCALE = "def scale(W, factor):\n    {}"
TICK = {"output_type": "stream", "name": "stdout"}
TICK["text"] = "✓ scale passes the visible checks (2 marks).\n"
FULL = {"scale": 2, "step": 2, "mask": 4, "slope": 2}


def with_scale(course, body, above="", ticked=False):
    notebook = solved(course, "toy", scale=f"{above}\n{SCALE.format(body)}")
    cell(notebook, "check_scale")["outputs"] = [TICK] if ticked else []
    return notebook


@pytest.fixture(scope="module")
def graded(built_course, tmp_path_factory):
    course = Course.open(shutil.copytree(built_course.root, tmp_path_factory.mktemp("p") / "c"))
    (shared := course.root.parent / "shared.txt").write_text("1")

    def add(student, *args, **kwargs):
        submit(course, student, "toy", with_scale(course, *args, **kwargs))

    add("package", f"return W * factor * {honest.THEIRS}.one", f"import {honest.THEIRS}")
    add("package_inside", f"from {honest.THEIRS} import one; return W * factor * one")
    add("package_in_a_module", "return W * factor * mine.one", "import mine")
    (course.submitted("package_in_a_module", "toy") / "mine.py").write_text(
        f"from {honest.THEIRS} import one"
    )
    add("package_unused", "return W / factor", f"import {honest.THEIRS}")
    add("denied", "return W * factor * one", f"one = int(open({str(shared)!r}).read())")
    add("deleted_cell", "return W * factor * one", ticked=True)
    add("typo", "return W * factor * one")
    add("forged", "return W / factor", ticked=True)
    add("public_only", "return (W * factor)[:2, :3]", ticked=True)
    add("smuggles", "raise ModuleNotFoundError(f'No module named {W.shape}')")
    add("slow", "return W * factor", "import time; time.sleep(1.5)")
    add("endless", "return W * factor", "import time; time.sleep(999)")
    add("bar", "for _ in tqdm(range(3)): pass\n    return W * factor", "from tqdm.auto import tqdm")
    with pytest.MonkeyPatch.context() as patch:  # a tenth of the limits, to keep the waits short
        patch.setattr(time_limits, "CELL_SECONDS", 1)
        patch.setattr(time_limits, "RERUN_CELL_SECONDS", 3)
        return course, "\n".join(grade(course, "toy").lines())


@pytest.mark.parametrize(
    ("student", "marks", "told"),
    [
        ("package", None, f"imports {honest.THEIRS}, which this machine lacks. Install it"),
        ("package_inside", None, f"imports {honest.THEIRS}, which this machine lacks"),
        ("package_in_a_module", None, f"imports {honest.THEIRS}, which this machine lacks"),
        ("denied", None, "readable_folders"),
        ("deleted_cell", None, "a name or a file that was not handed in"),
        ("forged", 0, "The saved check of scale shows marks that the code does not earn"),
        ("endless", 0, "ran out of time"),
        ("package_unused", 0, ""),
        ("typo", 0, ""),
        ("public_only", 0, ""),
        ("smuggles", 0, ""),
        ("slow", 2, ""),
        ("bar", 2, ""),
    ],
)
def test_a_person_is_told_when_the_cause_may_not_be_the_students(graded, student, marks, told):
    course, summary = graded
    assert earned(course, student) == FULL | {"scale": marks}
    problems = " ".join(result(course, student, "toy").problems)
    assert told in problems if told else not problems
    assert told in " ".join(summary.split())


def test_mending_the_machine_and_grading_again_gives_the_marks(course):
    (shared := course.root.parent / "shared").mkdir()
    (shared / "one.txt").write_text("1")
    above = f"one = int(open('{shared}/one.txt').read())"
    submit(course, "s", "toy", with_scale(course, "return W * factor * one", above))
    grade(course, "toy")
    assert earned(course, "s")["scale"] is None
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write(f"\nc.Autograde.readable_folders = [{str(shared)!r}]\n")
    grade(Course.open(course.root), "toy")
    assert earned(course, "s") == FULL


def test_whatever_is_written_under_a_question_reaches_the_marker(course):
    def unanswered(*more):
        notebook = solved(course, "toy", why="YOUR ANSWER HERE")
        notebook["cells"] += more
        return notebook

    between = unanswered()
    between["cells"].insert(-1, code("reply = 'My words.'"))
    submit(course, "between", "toy", between)
    submit(course, "printed", "toy", unanswered(code("print('My words.')")))
    submit(course, "string", "toy", unanswered(code("answer = '''My words.'''")))
    submit(course, "silent", "toy", unanswered())
    grade(course, "toy")
    for student in ("between", "printed", "string"):
        written = result(course, student, "toy").marks[-1]
        assert written.earned is None
        assert "My words." in written.answer
    assert result(course, "silent", "toy").marks[-1].earned == 0


def test_of_two_copies_the_better_counts_and_the_summary_says_so(course):
    right, wrong = solved(course, "toy"), with_scale(course, "return W")
    for student, first, copy in [("backup", right, wrong), ("finished_the_copy", wrong, right)]:
        submit(course, student, "toy", first)
        submit(course, student, "toy", copy, "toy-Copy1.ipynb")
    submit(course, "split", "toy", wrong)
    submit(course, "split", "toy", solved(course, "toy", why="YOUR ANSWER HERE"), "old.ipynb")
    summary = " ".join(" ".join(grade(course, "toy").lines()).split())
    for student in ("backup", "finished_the_copy", "split"):
        assert earned(course, student) == FULL
    assert "(toy.ipynb earns 10, toy-Copy1.ipynb earns 8), and toy.ipynb counts" in summary
    assert "and toy-Copy1.ipynb counts" in summary
    assert result(course, "backup", "toy").problems == []
    assert "old.ipynb counts, but toy.ipynb has other written answers" in summary
