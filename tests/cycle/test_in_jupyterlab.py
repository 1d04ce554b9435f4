"""One assignment from release to feedback, in a browser, in a folder from `goodfit init`."""

import pytest
from playwright.sync_api import expect

from tests.browser import run_command
from tests.cycle.commands import goodfit_lab, press, run

ID = "a3_dropout"
NORMAL_MASK = """def dropout_forward(A, keep_prob, rng, training=True):
    if not training:
        return A, np.ones(A.shape)
    mask = rng.standard_normal(A.shape) < keep_prob
    return A * mask / keep_prob, mask"""
BACKWARD = "def dropout_backward(dout, mask, keep_prob): return dout * mask / keep_prob"
WRITTEN = r"It memorizes the wrong labels, unless $p < 1$."
# The cell of the open notebook whose grade_id is given, or whose source has that text.
SELECT = """wanted => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const cells = notebook.widgets.map(cell => cell.model);
    const named = cells.findIndex(cell => cell.getMetadata("nbgrader")?.grade_id == wanted);
    const code = cell => cell.type == "code" && cell.sharedModel.source.includes(wanted);
    notebook.activeCellIndex = named >= 0 ? named : cells.findIndex(code);
    return notebook.scrollToItem(notebook.activeCellIndex);
}"""


def wait_for_notebook(page, name):
    page.wait_for_function(
        """name => {
            const panel = window.jupyterapp?.shell.currentWidget;
            const kernel = panel?.sessionContext?.session?.kernel;
            return panel?.context?.path.endsWith(name) && kernel?.status == "idle";
        }""",
        arg=name,
    )


def open_in_lab(page, path):
    page.evaluate(
        "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }", path
    )


def answer(page, grade_id, text):
    page.evaluate(SELECT, grade_id)
    run_command(page, "notebook:enter-edit-mode")
    expect(page.locator(".jp-Cell.jp-mod-active .cm-content:visible")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def choose(page, item):
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name=item).click()


def assignment_list(page, part):
    choose(page, "Assignment List")
    page.locator("#refresh_assignments_list").click()
    return page.locator(f"#{part}_assignments_list")


def formgrader(page):
    choose(page, "Formgrader")
    frame = page.frame_locator("iframe[src*=formgrader]")
    frame.get_by_role("link", name="Manage Assignments").or_(
        frame.locator("nav").get_by_role("link", name="Manual Grading")
    ).first.click()
    frame.get_by_role("link", name="Manage Assignments").click()
    return frame


def move_a_slider(page):
    open_in_lab(page, "course/06_dropout.ipynb")
    wait_for_notebook(page, "06_dropout.ipynb")
    for source in ("import DropoutGap", "DropoutRescaling()"):
        page.evaluate(SELECT, source)
        run_command(page, "notebook:run-cell")
    widget = page.locator(".goodfit-live")
    picture = widget.locator("img").first
    expect(picture).to_be_visible()
    before = picture.get_attribute("src")
    widget.get_by_role("slider").first.press("Home")
    expect(picture).not_to_have_attribute("src", before)


def answer_and_validate(page):
    fetched = page.locator("#fetched_assignments_list")
    choose(page, "Assignment List")
    fetched.get_by_text(ID).first.click()
    fetched.locator(".nested_list_item").get_by_text(ID).click()
    wait_for_notebook(page, f"work/{ID}/{ID}.ipynb")
    answer(page, "dropout_forward", NORMAL_MASK)
    answer(page, "dropout_backward", BACKWARD)
    answer(page, "read_the_curves", WRITTEN)
    page.locator(".validate-button:visible").click()
    dialog = page.locator(".jp-Dialog")
    expect(dialog).to_contain_text("normal distribution")
    expect(dialog).to_contain_text("network_forward is still to do")
    expect(dialog).not_to_contain_text("check(dropout_backward)")
    expect(dialog).not_to_contain_text("Traceback")
    dialog.get_by_role("button", name="Ok").click()


def grade_and_mark(page):
    frame = formgrader(page)
    press(frame, ID, "collect")
    frame.locator("tr", has_text=ID).locator(".num-submissions a").click()
    press(frame, "needs autograding", "autograde")
    frame.locator(".student-name a").click()
    frame.locator("#main-table").get_by_role("link", name=ID).click()
    written = frame.locator(".nbgrader_cell", has=frame.locator("#read_the_curves"))
    expect(written.locator("math")).to_have_text("p<1")
    expect(frame.locator("#check_dropout_backward")).to_have_attribute("placeholder", "6")
    for field, value in (
        (".score", "7"),
        (".comment", "Right. Now say *why* the dev curve falls."),
    ):
        written.locator(field).fill(value)
        with page.expect_response(lambda response: response.request.method == "PUT"):
            written.locator(field).blur()
    frame = formgrader(page)
    press(frame, ID, "generate-feedback")
    press(frame, ID, "release-feedback")


def fetch_feedback(page):
    submitted = assignment_list(page, "submitted")
    expect(submitted).to_contain_text("feedback available")
    submitted.get_by_role("button", name="Fetch Feedback").click()
    submitted.get_by_text("view feedback").click()
    page.locator(".jp-DirListing-item", has_text=f"{ID}.html").dblclick()
    return page.frame_locator(".jp-HTMLViewer iframe")


@pytest.mark.sweep
def test_the_whole_cycle(tmp_path):
    run(tmp_path, "goodfit", "init", "深度学习 spring")
    folder = tmp_path / "深度学习 spring"
    # Started from a folder inside the course, it serves the whole course all the same.
    with goodfit_lab(folder / "course") as (lab, page):
        page.goto(lab.url(""))
        wait_for_notebook(page, "course/start.ipynb")
        expect(assignment_list(page, "released")).to_contain_text("no assignments to fetch")

        press(formgrader(page), ID, "release")
        assignment_list(page, "released").get_by_role("button", name="Fetch").click()
        move_a_slider(page)
        answer_and_validate(page)
        assignment_list(page, "fetched").get_by_role("button", name="Submit").click()
        expect(page.locator("#submitted_assignments_list")).to_contain_text(ID)
        grade_and_mark(page)

        feedback = fetch_feedback(page)
        forward = feedback.locator("section", has_text="dropout_forward").first
        expect(forward).to_contain_text("normal distribution")
        expect(feedback.locator("tr", has_text="dropout_backward")).to_contain_text("6 / 6")
        marked = feedback.locator("section", has_text="Now say why the dev curve falls.")
        expect(marked.locator(".score")).to_have_text("7 / 10")

        forward.get_by_text("Lecture 06_dropout").click()
        expect(forward.locator("details math").first).to_be_visible()
        with page.context.expect_page() as opened:
            forward.get_by_role("link").click(modifiers=["ControlOrMeta"])
        wait_for_notebook(opened.value, "course/06_dropout.ipynb")
