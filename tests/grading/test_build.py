import json
import shutil

import pytest

from goodfit_teach.authoring.build import build
from goodfit_teach.errors import CourseError
from goodfit_teach.grading.run import grade
from tests.classes import blank, cell, code, edit_master, result, solved, submit
from tests.cycle.commands import run


def generated(course):
    folders = (course.released(), course.solution())
    return {p: p.read_bytes() for folder in folders for p in folder.rglob("*") if p.is_file()}


def test_a_rebuild_gives_identical_bytes_whatever_the_seed(course):
    before = generated(course)
    for folder in (course.released("toy"), course.solution("toy"), course.private):
        shutil.rmtree(folder)
    build(course, "toy")
    assert generated(course) == before


def test_nothing_hidden_is_released(course):
    released = b"".join(p.read_bytes() for p in course.released().rglob("*") if p.is_file())
    solutions = b"".join(p.read_bytes() for p in course.solution().rglob("*") if p.is_file())
    for reference in (b"np.multiply", b"smaller network"):
        assert reference in solutions
        assert reference not in released
    for hidden in (b"31337", b"Marking guide", b"goodfit_teach"):
        assert hidden not in released + solutions


def build_with(course, source):
    """Adds a cell to `plain` and builds. Returns what the command and the cell printed."""
    added = code(source) | {"id": "added"}
    edit_master(course, "plain", lambda notebook: notebook["cells"].append(added))
    said = run(course.root, "goodfit", "build", "plain")
    worked = json.loads((course.solution("plain") / "plain.ipynb").read_bytes())
    (output,) = worked["cells"][-1]["outputs"]
    return said, "".join(output["text"])


def test_the_solutions_run_where_no_other_user_can_listen(course, monkeypatch, tmp_path):
    (deep := tmp_path / ("longer_than_a_socket_address" * 4)).mkdir()
    monkeypatch.setenv("TMPDIR", str(deep))
    source = """
import ipykernel, pathlib
connection = ipykernel.get_connection_info(unpack=True)
print(connection["transport"], oct(pathlib.Path(connection["ip"]).absolute().parent.stat().st_mode))
"""
    assert build_with(course, source)[1] == "ipc 0o40700\n"


def test_a_kernels_complaints_as_it_closes_are_not_shown(course):
    source = "import atexit, os; atexit.register(os.write, 2, b'socket closed'); print('ran')"
    said, printed = build_with(course, source)
    assert printed == "ran\n"
    assert "socket closed" not in said


def test_check_reports_stale_output_and_writes_nothing(course):
    assert build(course, "toy", check=True) == []
    before, checks = generated(course), course.source("toy") / "hidden_checks.py"
    checks.write_text(checks.read_text().replace("goes uphill", "climbs"))
    assert [path.name for path in build(course, "toy", check=True)].count("toy.checks") == 2
    assert generated(course) == before


def test_a_notebook_that_someone_worked_in_is_kept(course):
    notebook = blank(course, "toy")
    cell(notebook, "scale")["source"] = "def scale(W, factor): return 'mine'"
    (course.released("toy") / "toy.ipynb").write_text(json.dumps(notebook))
    before = generated(course)
    with pytest.raises(CourseError, match="worked in assignments/toy/toy.ipynb"):
        build(course, "toy")
    assert generated(course) == before


@pytest.mark.parametrize(
    ("assignment", "name", "source", "cause"),
    [
        ("plain", "test_total", "assert answer == 0", "reference earns 0 of 1 in test_total"),
        ("plain", "test_total", "assert numbers", "a blank notebook earns 1 in test_total"),
        ("plain", "total", "### BEGIN SOLUTION", "plain.ipynb: no end solution"),
        ("toy", "check_step", "check(stpe)", "step needs one test cell"),
        ("toy", "mask", "def mask(n, p, rng): return rng.random(n) > p", "mask"),
        ("toy", "scale", "def scale(W, factor): return W / factor", "divides passes every public"),
        ("toy", "experiment", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_faulty_master_changes_nothing(course, assignment, name, source, cause):
    before = generated(course)
    edit_master(course, assignment, lambda notebook: cell(notebook, name).update(source=source))
    with pytest.raises(CourseError, match=cause):
        build(course, assignment)
    assert generated(course) == before


def test_an_error_in_the_checks_names_its_line(course):
    (course.source("toy") / "hidden_checks.py").write_text("\nundefined\n")
    with pytest.raises(CourseError, match="hidden_checks.py, line 2: NameError"):
        build(course, "toy")


# The public case exposes this mistake, and a hidden one does so only with the given chance.
CHANCY = """
@scale.holds("Takes a negative factor", points=1)
def negative(draw):
    exposes = not draw.hidden or draw.rng.random() < {chance}
    yield Case(np.ones((2, 2)), -2.0 if exposes else 2.0)


@scale.mistake("You drop the sign.")
def unsigned(W, factor):
    return W * abs(factor)
"""


def add_chancy_mistake(course, chance):
    checks = course.source("toy") / "hidden_checks.py"
    checks.write_text(checks.read_text() + CHANCY.format(chance=chance))


@pytest.mark.parametrize("seed", [10, 20])
def test_no_seed_hides_a_known_mistake_by_chance(course, seed):
    (course.private / "seed").write_text(str(seed))
    add_chancy_mistake(course, 0.6)
    build(course, "toy")
    answer = "def scale(W, factor): return W * abs(factor)"
    submit(course, "student001", "toy", solved(course, "toy", scale=answer))
    grade(course, "toy")
    [mark] = [m for m in result(course, "student001", "toy").marks if m.title == "scale"]
    assert mark.earned < mark.points
    assert [finding.message for finding in mark.findings] == ["You drop the sign."]


def test_a_mistake_that_no_hidden_case_exposes_stops_the_build(course):
    add_chancy_mistake(course, 0)
    with pytest.raises(CourseError, match="on hidden inputs, the mistake unsigned earns full"):
        build(course, "toy")
