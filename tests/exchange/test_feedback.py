import pytest
from nbgrader.server_extensions.assignment_list.handlers import AssignmentList
from nbgrader.utils import get_username

from goodfit_teach.exchange.actions import run
from goodfit_teach.feedback.run import write_feedback
from goodfit_teach.grades.editing import editing
from goodfit_teach.grading.run import grade
from goodfit_teach.store.entries import Given
from tests.classes import solved, submit
from tests.cycle import commands


def graded(course, *students):
    """Grades, and generates feedback on, a submission of each student that has none yet."""
    for student in students:
        submit(course, student, "toy", solved(course, "toy", why=f"Written by {student}."))
    grade(course, "toy")
    write_feedback(course, "toy")


def comment(course, student, text):
    with editing(course, "toy", [student]) as edit:
        edit.book.enter(student, "comment", ("toy", "why"), Given(comment=text), who="a marker")


@pytest.fixture
def tab(released):
    tab = AssignmentList()
    tab.root_dir = str(released.root)
    return tab


def submissions(tab):
    (group,) = tab.list_submitted_assignments()["value"]
    return group["submissions"]


def test_feedback_reaches_the_submission_it_is_on_even_a_renamed_one(released, tab):
    me = get_username()
    tab.fetch_assignment("goodfit", "toy")
    (released.root / "work/toy/toy.ipynb").rename(released.root / "work/toy/mine.ipynb")
    tab.submit_assignment("goodfit", "toy")
    run(released, "Collect", "toy")
    tab.submit_assignment("goodfit", "toy")
    graded(released)
    comment(released, me, "well done")
    run(released, "ReleaseFeedback", "toy")
    assert [s["has_exchange_feedback"] for s in submissions(tab)] == [True, False]

    tab.fetch_feedback("goodfit", "toy")
    page = released.root / submissions(tab)[0]["local_feedback_path"] / "toy.html"
    assert "well done" in page.read_text()

    comment(released, me, "very well done")
    run(released, "ReleaseFeedback", "toy")
    assert submissions(tab)[0]["feedback_updated"]
    tab.fetch_feedback("goodfit", "toy")
    assert "very well done" in page.read_text()


def test_feedback_on_work_that_never_went_through_the_exchange_can_be_fetched(released, tab):
    graded(released, get_username(), "classmate")
    assert len(run(released, "ReleaseFeedback", "toy").released) == 2
    assert [s["has_exchange_feedback"] for s in submissions(tab)] == [True]
    tab.fetch_feedback("goodfit", "toy")
    (page,) = released.root.glob("work/**/*.html")
    assert f"Written by {get_username()}." in page.read_text()
    assert [row["status"] for row in tab.list_released_assignments()["value"]] == ["released"]


def test_on_a_shared_exchange_only_a_students_own_key_opens_a_box(released, give):
    exchange = released.root / "exchange"
    exchange.chmod(0o755)
    keys, boxes = exchange / "goodfit/keys", exchange / "goodfit/feedback"
    (keys / ("a" * 48)).mkdir(mode=0o700)
    give(keys / ("a" * 48), "ada")
    # What ada could plant in bob's name: a link to a file of his, or a folder that he left open.
    (keys / ("b" * 48)).touch()
    (keys / ("c" * 48)).mkdir()
    (keys / ("c" * 48)).chmod(0o777)
    give(keys / ("b" * 48), "bob")
    give(keys / ("c" * 48), "bob")
    graded(released, "ada", "bob")
    assert run(released, "ReleaseFeedback", "toy").unreached == ["bob"]
    modes = {box.name: box.stat().st_mode & 0o777 for box in [boxes, *boxes.iterdir()]}
    assert modes == {"feedback": 0o711, "a" * 48: 0o755, "bob": 0o700}


def test_the_command_releases_without_nbgrader_and_names_who_cannot_fetch(released, monkeypatch):
    (released.root / "exchange").chmod(0o755)
    graded(released, "ada")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    said = commands.run(released.root, "goodfit", "feedback", "toy")
    assert "sqlalchemy" in said and "nbgrader.apps" not in said
    assert "release it again: ada" in said
    (page,) = released.root.glob("exchange/goodfit/feedback/ada/toy+*/toy.html")
    assert "Written by ada." in page.read_text()


def test_the_command_follows_settings_that_only_the_plugin_reads(released, tmp_path):
    graded(released, "ada")
    with (released.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"c.ReleaseFeedback.root = {str(tmp_path / 'elsewhere')!r}\n")
    commands.run(released.root, "goodfit", "feedback", "toy")
    assert len(list(tmp_path.glob("elsewhere/goodfit/feedback/ada/toy+*/toy.html"))) == 1
