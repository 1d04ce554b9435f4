"""`goodfit grade` and `goodfit feedback` beside stock nbgrader, timed as whole commands.

Both sides grade the same distinct submissions and run the same cells. The master's experiments,
which goodfit would skip, are replaced by one cheap one unless --experiments is given. In one
notebook in ten an answer needs a file that this experiment writes, so goodfit has to find its short
cut wanting, and then run the whole notebook.
"""

import argparse
import ast
import json
import shutil
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import megabytes, seconds
from goodfit_teach.autograder.parallel import cores
from goodfit_teach.demo.submissions import made_up_submissions
from goodfit_teach.notebooks.master import HIDDEN_CHECKS
from goodfit_teach.store.course import CONFIG_FILE, Course

ROOT = Path(__file__).parent.parent
# Jupyter finds free ports, and lets them go until the kernel has started. Another stock process may
# take one meanwhile, which kills that kernel. Sockets in each course's own folder cannot clash.
STOCK_CONFIG = """
c = get_config()
c.CourseDirectory.course_id = "goodfit"
c.KernelManager.transport = "ipc"
c.KernelManager.ip = {sockets!r}
"""
Right = set[tuple[str, str]]  # students and cells with full marks
REPEATS = 3  # of goodfit's short runs; stock's long ones average themselves
BENCH: dict[str, object] = {
    "cell_type": "code",
    "id": "bench",
    "metadata": {"tags": ["experiment"]},
    "source": "# Yours to change.",
    "outputs": [],
    "execution_count": None,
}


def our_course(folder: Path, assignment: str, options: argparse.Namespace, size: int) -> Course:
    source = ROOT / ("benchmarks" if assignment == "ordinary" else "source") / assignment
    master = shutil.copytree(source, folder / "source" / assignment) / f"{assignment}.ipynb"
    notebook = json.loads(master.read_bytes())
    cells = notebook["cells"]
    if not options.experiments:
        cells = [cell for cell in cells if "experiment" not in cell["metadata"].get("tags", [])]
    cells.insert(2, BENCH)
    master.write_text(json.dumps(notebook | {"cells": cells}), encoding="utf-8")
    shutil.copy(ROOT / CONFIG_FILE, folder)
    seconds((folder, f"goodfit build {assignment}"))
    course = Course.open(folder)
    for number, submission in enumerate(
        made_up_submissions(course, assignment, size, options.seed)
    ):
        (place := course.submitted(submission.student, assignment)).mkdir(parents=True)
        (place / "timestamp.txt").write_text("2027-01-01 12:00:00.000000 UTC", encoding="utf-8")
        for name, content in submission.notebooks.items():
            # In pairs, so that stock's two halves of the class get as many each.
            (place / name).write_bytes(
                needing_the_full_run(content) if number % 20 < 2 else content
            )
    return course


def needing_the_full_run(content: bytes) -> bytes:
    """Makes each function of a notebook rest on a file that the student's experiment writes."""
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["id"] == BENCH["id"]:
            cell["source"] = "np.save('tuned', 1.0)"
        elif cell["cell_type"] == "code" and cell["metadata"].get("nbgrader", {}).get("solution"):
            lines = source.split("\n")
            functions = [
                node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)
            ]
            lines.insert(functions[-1].body[0].lineno - 1, "    assert TUNED")
            cell["source"] = "\n".join(["TUNED = np.load('tuned.npy')", *lines])
    return json.dumps(notebook).encode()


def stock_course(folder: Path, ours: Course, assignment: str, students: list[str]) -> Path:
    source = shutil.copytree(ours.source(assignment), folder / "source" / assignment)
    (source / HIDDEN_CHECKS).unlink(missing_ok=True)
    for checks in ours.released(assignment).glob("*.checks"):  # stock runs the visible check
        shutil.copy(checks, source)
    for student in students:
        shutil.copytree(ours.submitted(student), folder / "submitted" / student)
    config = STOCK_CONFIG.format(sockets=str(folder / "kernel"))
    (folder / CONFIG_FILE).write_text(config, encoding="utf-8")
    seconds((folder, f"nbgrader generate_assignment {assignment}"))
    return folder


def fully_right(folder: Path, assignment: str) -> Right:
    with Course.open(folder).gradebook() as gradebook:
        return {
            (submission.student_id, grade.name)
            for submission in gradebook.assignment_submissions(assignment)
            for notebook in submission.notebooks
            for grade in notebook.grades
            if grade.auto_score == grade.max_score
        }


def require_agreement(ours: Right, stock: Right, judged: bool) -> None:
    """The judge charges a mistake once. Stock also fails each function that calls the wrong one."""
    right = Counter(student for student, _ in ours)
    most = max(right.values())
    spared = {(student, cell) for student, cell in ours - stock if judged and right[student] < most}
    if differing := (ours ^ stock) - spared:
        raise RuntimeError(f"goodfit and stock disagree on {sorted(differing)[:10]}")


def first_runs(course: Course, assignment: str, repeats: int) -> tuple[float, float, Path]:
    """Median times to grade and to write feedback, each in a copy that has done neither."""
    grading, feedback = [], []
    for number in range(repeats):
        copy = shutil.copytree(course.root, course.root.with_name(f"{course.root.name}{number}"))
        grading.append(seconds((copy, f"goodfit grade {assignment}")))
        feedback.append(seconds((copy, f"goodfit feedback {assignment}")))
    return statistics.median(grading), statistics.median(feedback), copy


def against_stock(folder: Path, assignment: str, options: argparse.Namespace) -> Iterator[str]:
    size = options.size
    ours = our_course(folder / "ours", assignment, options, size)
    students = ours.submitters(assignment)
    judged = (ours.source(assignment) / HIDDEN_CHECKS).exists()
    grading, feedback, graded = first_runs(ours, assignment, REPEATS)

    def row(what: str, our_time: float, their_time: float) -> str:
        times = f"{our_time:.1f} s | {their_time:.1f} s | {their_time / our_time:.1f}×"
        return f"| {assignment} | {what} | {times} |"

    autograde = f"nbgrader autograde {assignment}"
    shares = [
        (stock_course(folder / f"core{n}", ours, assignment, students[n :: cores()]), autograde)
        for n in range(cores())
    ]
    yield row(f"Grade {size}, one stock process a core", grading, seconds(*shares))
    if options.only == "cores":
        by_stock: Right = set()
        for share, _ in shares:
            by_stock |= fully_right(share, assignment)
        require_agreement(fully_right(graded, assignment), by_stock, judged)
        return
    serial = stock_course(folder / "serial", ours, assignment, students)
    yield row(f"Grade {size}, serial stock", grading, seconds((serial, autograde)))
    stock = seconds((serial, f"nbgrader generate_feedback {assignment}"))
    yield row(f"Feedback for {size}", feedback, stock)
    rerun = seconds((graded, f"goodfit grade {assignment}"))
    yield row("Rerun with nothing changed", rerun, seconds((serial, autograde)))
    require_agreement(fully_right(graded, assignment), fully_right(serial, assignment), judged)


def scaling(folder: Path, assignment: str, options: argparse.Namespace) -> Iterator[str]:
    size = options.size
    small = first_runs(our_course(folder / "small", assignment, options, size), assignment, 1)[0]
    course = our_course(folder / "large", assignment, options, 10 * size)
    large = seconds((course.root, f"goodfit grade {assignment}"))
    peak = megabytes((course.root, f"goodfit grade {assignment} --force"))
    yield f"| {assignment} | {small:.1f} s | {large:.1f} s | {large / small:.1f}× | {peak:.0f} MB |"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assignments", nargs="*", default=["ordinary", "a3_dropout"])
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--only", choices=["stock", "cores", "scaling"])
    parser.add_argument("--experiments", action="store_true", help="keep the master's own")
    options = parser.parse_args(arguments)
    size = options.size
    tables = {
        "stock": (against_stock, "Work | goodfit | Stock | Ratio"),
        "scaling": (scaling, f"Grade {size} | Grade {10 * size} | Ratio | Peak memory"),
    }
    for name in [options.only] if options.only else tables:
        measure, columns = tables["stock" if name == "cores" else name]
        print(f"\n| Assignment | {columns} |\n{'|---' * 5}|")
        for assignment in options.assignments:
            with tempfile.TemporaryDirectory() as folder:
                for line in measure(Path(folder), assignment, options):
                    print(line, flush=True)


if __name__ == "__main__":
    main()
