"""`goodfit mark` in Chromium."""

import shutil
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser import jupyterlab
from tests.cycle.commands import NOT_ACTIVATED, SCRIPTS
from tests.marking.marked_class import (
    ESSAY,
    essay_marks,
    go_to,
    goodfit_mark,
    press,
    saved,
    set_rubric,
    shown,
)
from tests.term.classroom import Classroom

pytestmark = pytest.mark.sweep

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="  # noqa: E501


@pytest.fixture(scope="module")
def server(graded_root, tmp_path_factory):
    root = shutil.copytree(graded_root, tmp_path_factory.mktemp("served") / "course")
    with goodfit_mark(root) as address:
        yield root, address


@pytest.fixture
def served(server, graded_root, tabs):
    """Returns the class as it was before any test marked it, and a function that opens a tab."""
    root, address = server
    shutil.rmtree(root / ".goodfit")
    shutil.copytree(graded_root, root, dirs_exist_ok=True)

    def open_tab():
        page = tabs.new_page()
        page.goto(address)
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        return page

    return Classroom(root), open_tab


def test_number_keys_mark_and_the_student_reads_the_items_and_the_comment(served):
    room, open_tab = served
    page = open_tab()
    expect(page.locator("#model")).to_have_text("They are all there are.")
    go_to(page, "ada")
    expect(page.locator("#answer math")).to_be_visible()
    assert "Ada" not in page.locator("body").inner_text()
    press(page, "1", "3", "c")
    page.keyboard.type("First line.\nSecond <line>.")
    press(page, "Control+Enter")
    second = shown(page)
    press(page, "Shift+Digit1", "Enter")
    third = shown(page)
    press(page, "f")
    saved(page)
    expect(page.locator("#progress")).to_have_text("3 of 3 marked")
    expect(page.locator("#by")).to_have_text("Marked by Marker One")
    assert essay_marks(room) == {"ada": 3, second: 2, third: 4}

    room.run("feedback", "hw_1", "--no-release")
    feedback = BeautifulSoup((room.root / "feedback/ada/hw_1/hw_1.html").read_text(), "html.parser")
    assert [" ".join(li.text.split()) for li in feedback.select(".rubric li")] == [
        "+2 Gives a reason for wanting them.",
        "+1 Is polite.",
        "0 of 1 Missing: Says that n=6 is the most.",
    ]
    assert str(feedback.select_one(".comment p")) == "<p>First line.<br/>\nSecond &lt;line&gt;.</p>"
    assert "Be kind" not in feedback.text
    room.run("report", "hw_1")
    report = BeautifulSoup((room.root / "reports/hw_1.html").read_text(), "html.parser")
    commonest = report.select_one("#rubrics li")
    assert (commonest.b.text, commonest.p.text) == ("3", "Is polite.")


def test_a_students_html_stays_text_and_their_pictures_and_added_cells_show(served):
    room, open_tab = served
    room.hand_in("li", "2026-05-02 12:00 UTC", room.notebook(6, "Gamma", PIXEL, "And more."))
    room.grade()
    page = open_tab()
    go_to(page, "li")
    assert page.locator("#answer img").evaluate("img => img.naturalWidth") == 1
    expect(page.locator("#answer")).to_contain_text("And more.")
    go_to(page, "bo_li")
    expect(page.locator("#answer")).to_contain_text("<b>bold</b> <img src=x onerror=")
    press(page, "w")
    expect(page.locator("#viewed")).to_contain_text("</script> {{ 7 * 7 }}")
    assert page.locator("#answer b, #answer img, #viewed img").count() == 0


def test_an_added_item_is_used_again_and_editing_it_changes_every_answer(served):
    room, open_tab = served
    page = open_tab()
    first = shown(page)
    press(page, "1", "a")
    page.keyboard.type("Too <i>long</i>.")
    page.reload()  # The form comes back as it was.
    expect(page.locator("#item-words")).to_have_value("Too <i>long</i>.")
    shown(page)
    page.locator("#item-points").fill("-0.5")
    press(page, "Enter", "Enter")
    second = shown(page)
    press(page, "s")
    saved(page)
    assert essay_marks(room) == {first: 1.5, second: 1.5, shown(page): None}
    page.locator("#rubric li", has_text="Too <i>long</i>.").get_by_text("Edit").click()
    page.locator("#item-points").fill("-1")
    press(page, "Enter")
    saved(page)
    assert essay_marks(room) == {first: 1, second: 1, shown(page): None}
    press(page, "u", "u")
    saved(page)
    assert shown(page) == second
    assert (essay_marks(room)[first], essay_marks(room)[second]) == (1.5, None)


def test_with_a_guide_in_prose_digits_type_the_mark_and_too_much_is_refused(served):
    room, open_tab = served
    set_rubric(room, [])
    page = open_tab()
    expect(page.locator("#notes")).to_have_text("Be kind.")
    first = shown(page)
    press(page, "1", "5", "Enter")
    expect(page.locator("#error")).to_have_text("A mark is a number from 0 to 4.")
    saved(page)
    assert (shown(page), essay_marks(room)[first]) == (first, None)
    press(page, "Backspace", ".", "5", "Enter")
    saved(page)
    assert shown(page) != first
    assert essay_marks(room)[first] == 1.5


def test_what_is_typed_while_the_connection_is_cut_outlives_the_tab(served, tabs):
    room, open_tab = served
    page = open_tab()
    student = shown(page)
    tabs.set_offline(True)
    press(page, "1", "c")
    page.keyboard.type("Half a thou")
    expect(page.locator("#saved")).to_have_text("2 changes not saved yet")
    page.close()
    assert essay_marks(room)[student] is None
    tabs.set_offline(False)
    saved(open_tab())
    assert essay_marks(room)[student] == 2
    assert room.grade_of(student).comments == {ESSAY: "Half a thou"}


def test_a_second_tab_follows_and_a_colleagues_mark_is_not_overwritten(served, tabs):
    room, open_tab = served
    other, page = open_tab(), open_tab()
    student = shown(page)
    press(page, "1")
    expect(other.locator("#score")).to_have_value("2")
    saved(page)
    other.close()
    tabs.set_offline(True)
    press(page, "2")
    room.mark(student, essay=0.5, who="a colleague")
    tabs.set_offline(False)
    expect(page.locator("#alerts")).to_contain_text("given 0.5 of 4, by a colleague")
    assert essay_marks(room)[student] == 0.5
    page.get_by_text("Save mine").click()
    saved(page)
    assert essay_marks(room)[student] == 3


def test_a_request_to_regrade_is_met_by_name_with_a_reason(served):
    room, open_tab = served
    page = open_tab()
    press(page, "/")
    page.keyboard.type("ada\n")
    expect(page.locator("#student")).to_have_text("Ada Sample (ada)")
    expect(page.locator("#answer")).to_contain_text("return 6")
    press(page, "5", "Enter")
    page.keyboard.type("It is hard-coded.")
    saved(page)
    grade = room.grade_of("ada")
    assert grade.cells["hw_1", "code"].score == 5
    assert grade.comments == {("hw_1", "score"): "It is hard-coded."}


def test_flags_held_marks_and_unreadable_work_need_a_person(served):
    room, open_tab = served
    room.mark("ada", essay=3, comment="Good.")
    room.hand_in("ada", "2026-05-09 12:00 UTC", room.notebook(essay="Alpha, revised."))
    room.grade()
    page = open_tab()
    go_to(page, "li")
    press(page, "i")
    page.keyboard.type("Copied?")
    saved(page)
    room.run("report", "hw_1")
    assert "essay, by Marker One. Copied?" in (room.root / "reports/hw_1.html").read_text()
    page = open_tab()
    page.locator("#queue").select_option(label="Needs a person (3 students)")
    met = []
    for _ in range(4):
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        alerts = page.locator("#alerts").inner_text()
        if "PDF" in alerts:
            met.append("unreadable")
            press(page, "f")
        elif "The earlier mark was 3 of 4" in alerts:
            met.append("held")
            press(page, "k", "Enter")
        else:
            met.append(page.locator("#note").input_value())
            press(page, "Enter")
    saved(page)
    assert sorted(met) == ["Copied?", "held", "unreadable", "unreadable"]
    assert (room.state("ada"), room.state("00417")) == (("marked", 9), ("marked", 10))
    assert room.grade_of("ada").comments == {ESSAY: "Good."}


@pytest.mark.parametrize(("path", "body"), [("", None), ("?token=wrong", None), ("sync", b"{}")])
def test_the_server_is_on_loopback_and_needs_its_token(server, path, body):
    address = urlsplit(server[1])
    assert address.hostname == "127.0.0.1"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="403"):
        opener.open(f"http://{address.netloc}/{path}", body)


def test_jupyters_server_serves_it_below_a_hubs_prefix(room, tabs, monkeypatch):
    command = [SCRIPTS / "goodfit", "lab", "--ServerApp.base_url=/user/teacher/"]
    with jupyterlab(room.root, command, NOT_ACTIVATED) as lab:
        monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/teacher/")
        address = lab.root.removesuffix("/user/teacher/") + room.run("mark", "hw_1").split()[-1]
        assert tabs.request.post(f"{address}overview", data={}).status == 403
        page = tabs.new_page()
        page.goto(f"{address}?token={lab.token}")
        student = shown(page)
        press(page, "f")
        saved(page)
    assert essay_marks(room)[student] == 4
