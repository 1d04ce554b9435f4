"""Marking and managing a class in Formgrader, in a browser."""

import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from goodfit_teach.store.lookups import load_deadline
from tests.cycle.commands import goodfit_lab, press
from tests.term.classroom import POLICY, Classroom, lay_out

pytestmark = pytest.mark.sweep


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One server for all. In `hw_1`, ada and li each have 6 + 4, and were a day late."""
    room = Classroom(lay_out(tmp_path_factory.mktemp("marking")))
    elsewhere = (room.root / "gradebook.db").rename(room.root / "elsewhere.db")
    with (room.root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write(f"c.CourseDirectory.db_url = {f'sqlite:///{elsewhere}'!r}\n")
    room.enrol()
    room.write("term.toml", POLICY)
    room.run("due", "hw_1", "2026-04-30 23:59")
    for student in ("ada", "li"):
        room.marked(student)
    saved = shutil.copytree(room.root, tmp_path_factory.mktemp("saved") / "course")
    with goodfit_lab(room.root) as (lab, page):
        yield room, saved, lab, page.context


@pytest.fixture
def formgrader(served):
    room, saved, lab, browser = served
    shutil.copytree(saved, room.root, dirs_exist_ok=True)
    page = browser.new_page()

    def visit(path):
        page.goto(lab.url(f"formgrader/{path}"))
        return page

    yield room, visit
    browser.set_offline(False)
    page.close()


def open_essay(room, visit, student):
    with room.course.gradebook() as gradebook:
        key = gradebook.find_submission_notebook("hw_1", "hw_1", student).id
    page = visit(f"submissions/{key}/?index=4")
    expect(page.locator("#essay")).to_be_focused()
    return page


def type_and_save(page, text, box="#essay"):
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator(box).fill(text)
        page.locator(box).blur()


def test_typing_replaces_the_mark_that_the_keyboard_arrives_at(formgrader):
    room, visit = formgrader
    with room.course.gradebook() as gradebook:
        first, second = sorted(gradebook.notebook_submissions("hw_1", "hw_1"), key=lambda n: n.id)
        first, second = first.student.id, second.student.id
    page = open_essay(room, visit, first)
    room.mark(first, essay=1, who="a colleague")  # which moving on must not undo
    with page.expect_navigation():
        page.keyboard.press("Control+.")
    expect(page.locator("#essay")).to_be_focused()
    expect(page.locator("#essay")).to_have_value("4")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.keyboard.type("3")
        page.keyboard.press("Escape")
    assert [room.grade_of(student).earned for student in (first, second)] == [7, 9]
    type_and_save(page, "43")
    expect(page.locator("#unsaved")).to_contain_text("Not saved: essay. The mark must be a number")
    assert room.grade_of(second).earned == 9


def test_late_work_has_one_total_everywhere_and_goes_out_as_it_is_now(formgrader):
    room, visit = formgrader
    room.run("feedback", "hw_1")
    page = open_essay(room, visit, "ada")
    type_and_save(page, "2")
    type_and_save(page, "Half of it.", "#essay-comment")
    assert room.nbgraders_totals()["ada"] == float(room.exported()["ada"]["score"]) == 7.2
    for path in (
        "manage_submissions/hw_1",
        "gradebook/hw_1/hw_1",
        "manage_students/ada",
        "manage_students/ada/hw_1",
    ):
        expect(visit(path).locator("#main-table")).to_contain_text("7.2 / 10")
    for path in ("gradebook", "gradebook/hw_1"):  # the average of her 7.2 and the 9 of li
        expect(visit(path).locator("#main-table")).to_contain_text("8.1 / 10")
    expect(visit("manage_students").locator("tr", has_text="Ada")).to_contain_text("7.2 /")
    press(visit("manage_assignments"), "hw_1", "release-feedback")
    (released,) = room.root.glob("exchange/goodfit/feedback/ada/*/hw_1.html")
    assert "<b>7.2</b> / 10" in released.read_text() and "Half of it." in released.read_text()
    assert "2 of 4, by " in room.run("review", "hw_1", "ada", "--history")


def test_a_mark_that_was_not_saved_says_so_until_it_is(formgrader):
    room, visit = formgrader
    page = open_essay(room, visit, "ada")
    address = page.url
    page.context.set_offline(True)
    page.keyboard.type("1")
    page.keyboard.press("Control+.")
    expect(page.locator("#unsaved")).to_contain_text("Not saved: essay. The server cannot be")
    assert room.grade_of("ada").earned == 10
    page.context.set_offline(False)
    expect(page.locator("#unsaved")).to_have_count(0)
    assert (room.grade_of("ada").earned, page.url) == (7, address)


def test_a_page_that_shows_an_old_answer_cannot_mark_the_new_one(formgrader):
    room, visit = formgrader
    page = open_essay(room, visit, "ada")
    room.hand_in("ada", "2026-05-01 13:00 UTC", room.notebook(essay="On second thoughts."))
    room.grade()
    type_and_save(page, "2")
    expect(page.locator("#unsaved")).to_contain_text("This answer has changed")
    assert room.state("ada") == ("needs review", None)
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator(".held:visible")).to_have_text("Held, as the answer changed: 4 of 4.")
    type_and_save(page, "2")
    expect(page.locator(".held:visible")).to_have_count(0)
    assert room.state("ada") == ("marked", 7.2)


@pytest.mark.parametrize(
    ("zone", "hour_in_utc"),
    [("UTC+8", 4), ("", 16), ("America/Chicago", 17), ("-0700", 19), ("CST", None)],
)
def test_a_due_date_is_read_as_the_command_reads_it(formgrader, zone, hour_in_utc):
    room, visit = formgrader
    before = load_deadline(room.course, "hw_1").due
    page = visit("manage_assignments")
    page.locator("tr", has_text="hw_1").locator(".edit a").click()
    expect(page.locator(".modal-duedate")).to_have_value("2026-04-30T23:59")
    expect(page.locator(".modal-timezone")).to_have_value("America/New_York")
    page.locator(".modal-duedate").fill("2026-05-08T12:00")
    page.locator(".modal-timezone").fill(zone)
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("button.save").click()
    due = load_deadline(room.course, "hw_1").due
    if hour_in_utc:
        assert due == datetime(2026, 5, 8, hour_in_utc, tzinfo=UTC)
        assert room.nbgraders_totals()["ada"] == 10
    else:
        expect(page.locator("#error-modal")).to_contain_text("CST is ambiguous")
        assert due == before


def test_adding_a_student_who_exists_is_refused_and_editing_is_not(formgrader):
    room, visit = formgrader

    def add(student):
        page = visit("manage_students")
        page.locator("#main-table a").first.wait_for()
        page.get_by_text("Add new student").click()
        page.locator(".modal input.id").fill(student)
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(".modal button.save").click()
        return page

    before = room.students()
    expect(add("ada").locator("#error-modal")).to_contain_text("There is a student ada already")
    assert room.students() == before
    page = add("newcomer")
    assert room.students().keys() - before.keys() == {"newcomer"}
    page.locator("tr", has_text="Ada").locator(".edit a").click()
    page.locator(".modal-last-name").fill("Example")
    with page.expect_response(lambda response: response.request.method == "PUT"):
        page.locator("#edit-student-modal button.save").click()
    assert room.students()["ada"][:2] == ("Ada", "Example")
