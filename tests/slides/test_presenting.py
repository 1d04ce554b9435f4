"""Presenting from JupyterLab, with the widgets live."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import SETTINGS, chromium, jupyterlab, open_notebook, run_all, run_command

LECTURE = Path(__file__).parents[2] / "course/07_normalization.ipynb"

WHOLLY_ON_SCREEN = """() => {
  const cells = [...document.querySelectorAll(".jp-Cell.jp-deck-mod-onscreen")];
  const frame = document.querySelector(".jp-Deck .jp-WindowedPanel-outer").getBoundingClientRect();
  return cells.length > 0 && cells.map(cell => cell.getBoundingClientRect())
    .every(box => box.top >= Math.max(frame.top, 0) && box.bottom <= Math.min(frame.bottom, 720));
}"""


@pytest.mark.sweep
def test_slides_show_whole_and_a_widget_answers(tmp_path, monkeypatch):
    monkeypatch.delitem(SETTINGS, "@jupyterlab/notebook-extension:tracker")  # as users have it
    shutil.copy(LECTURE, tmp_path)
    with chromium(1280, 720) as page, jupyterlab(tmp_path) as lab:
        open_notebook(page, lab, LECTURE.name)
        run_all(page)
        page.wait_for_selector(".goodfit-live", state="attached")
        page.evaluate("window.jupyterapp.shell.currentWidget.content.activeCellIndex = 0")
        run_command(page, "deck:start")
        panel = page.locator(".jp-deck-mod-visible .goodfit-live")
        shown = []
        for _ in range(60):
            page.wait_for_function(WHOLLY_ON_SCREEN)
            results = page.locator(".jp-deck-mod-visible", has_text="steps to within 1%")
            if results.count():  # the cell is tagged output-only
                shown.append(results.inner_text())
            if panel.count():
                break
            run_command(page, "deck:forward")
        expect(page.locator(".jp-deck-mod-visible .jp-Editor:visible")).to_have_count(0)
        assert shown and not any("print" in text for text in shown)
        before = panel.inner_text()
        panel.get_by_role("checkbox").first.click()
        expect(panel).not_to_have_text(before, use_inner_text=True, timeout=60_000)
