"""A widget in real JupyterLab: one picture shows, with a kernel or without."""

import re

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser import chromium, jupyterlab, open_notebook, run_all, run_command

pytestmark = pytest.mark.sweep

CELL = "from goodfit.widgets.playground import Playground\nPlayground(epochs=30)"
LIVE_CELL = "from goodfit.widgets.playground import Playground\nruns = 0\nPlayground(epochs=1000)"
COUNTING_CELL = "runs += 1\nprint('ran', runs, 'times')"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    expect.set_options(timeout=30_000)
    with jupyterlab(folder) as lab:
        yield folder, lab


def write_notebook(path, *sources):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)


def test_another_cell_runs_while_the_playground_trains(served):
    folder, lab = served
    write_notebook(folder / "live.ipynb", LIVE_CELL, COUNTING_CELL)
    with chromium() as page:
        open_notebook(page, lab, "live.ipynb")
        run_all(page)
        panel = page.locator(".goodfit-live")
        caption = panel.get_by_text(re.compile("Epoch|Untrained"))

        def press(label):
            panel.get_by_role("button", name=label, exact=True).click()

        def epoch():
            return int(caption.inner_text().split()[1])

        press("Reset")
        expect(caption).to_contain_text("Untrained")
        press("Step")
        expect(caption).to_contain_text("Epoch 1 of 1000")
        panel.get_by_label("layers", exact=True).select_option("16-64-128-16")
        expect(panel).to_contain_text("[2, 16, 64, 128, 16, 1]")
        panel.get_by_role("slider").first.press("End")  # 1,400 points: a run of many seconds
        expect(panel).to_contain_text("train=1400")
        press("Train")
        expect(caption).to_contain_text(re.compile(r"Epoch \d+ of"))

        page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
        run_command(page, "notebook:run-cell")
        expect(page.get_by_text("ran 2 times")).to_be_attached()
        after_the_cell, picture = epoch(), panel.locator("img").get_attribute("src")
        expect(caption).not_to_contain_text(f"Epoch {after_the_cell} of")
        assert after_the_cell < epoch() < 1000
        assert panel.locator("img").get_attribute("src") != picture

        press("Pause")
        expect(panel.get_by_role("button", name="Train", exact=True)).to_be_visible()
        page.wait_for_timeout(500)  # the caption may lag the picture
        paused_at = epoch()
        page.wait_for_timeout(500)
        assert epoch() == paused_at
        press("3. Explosion")
        expect(panel).to_contain_text("Diverged")


def test_a_widget_answers_the_keyboard_and_leaves_a_picture_when_saved(served):
    folder, lab = served
    write_notebook(folder / "mine.ipynb", CELL)
    with chromium() as page:
        pictures = page.locator(".jp-OutputArea img:visible")
        still = page.get_by_alt_text("decision boundary")
        open_notebook(page, lab, "mine.ipynb")
        run_all(page)
        panel = page.locator(".goodfit-live")
        expect(panel).to_be_visible()
        expect(pictures).to_have_count(1)
        expect(still).to_be_hidden()
        expect(panel.get_by_role("img", name="decision boundary")).to_be_visible()
        before = pictures.screenshot()
        for _ in range(2):
            panel.get_by_role("slider").first.press("ArrowRight")
        expect(panel).to_contain_text("train=1400")
        expect(panel).to_contain_text("Epoch 30 of 30")
        assert pictures.screenshot() != before

        run_command(page, "docmanager:save")
        page.evaluate("jupyterapp.serviceManager.sessions.stopIfNeeded('mine.ipynb')")
        saved = nbformat.read(folder / "mine.ipynb", as_version=4)
        saved.metadata.title = "Changed elsewhere, so no longer trusted"
        nbformat.write(saved, folder / "theirs.ipynb")
        for name in ("mine.ipynb", "theirs.ipynb"):
            open_notebook(page, lab, name)
            expect(still).to_be_visible()
            expect(pictures).to_have_count(1)
            assert "widget:" not in page.locator(".jp-OutputArea").first.inner_text()
            assert "Loading" not in page.locator(".jp-OutputArea").first.inner_text()

        page.goto("about:blank")
        page.route("**/*", lambda route: route.abort())
        page.set_content(HTMLExporter().from_notebook_node(saved)[0])
        expect(still).to_be_visible()
        expect(pictures).to_have_count(1)
