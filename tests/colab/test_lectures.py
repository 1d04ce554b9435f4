"""Lectures, widgets and practice, each opened alone on a machine like Colab's."""

import json
import subprocess
import sys
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from goodfit_teach.notebooks.first_cell import FOLDER
from tests.colab.machine import PYTHON


def with_cells(drive, *sources):
    """Returns a notebook that begins as a lecture does."""
    notebook = nbformat.read(drive / FOLDER / "course/start.ipynb", 4)
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    notebook.cells = [first, *map(nbformat.v4.new_code_cell, sources)]
    return notebook


def test_the_library_can_be_installed_without_replacing_a_package(drive):
    command = [sys.executable, "-m", "uv", "pip", "install", "--dry-run", "--python", PYTHON]
    command += ["--constraints", Path(__file__).with_name("requirements.txt")]
    plan = subprocess.check_output([*command, drive / FOLDER], stderr=subprocess.STDOUT, text=True)
    assert " + goodfit-student" in plan
    assert "\n - " not in plan


def test_a_lecture_runs_and_each_widget_answers(machine, drive, lecture):
    notebook = nbformat.read(drive / FOLDER / f"course/{lecture}.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]  # for speed
    stills = sum('class=\\"goodfit-still' in json.dumps(c) for c in notebook.cells)
    with machine.in_browser(notebook) as page:
        expect(page.locator(".cell:has(.goodfit-live)")).to_have_count(stills)
        for panel in page.locator(".goodfit-live:has([data-shown])").all():
            shown = panel.locator("[data-shown]")
            before = shown.get_attribute("data-shown")
            if (sliders := panel.locator(".ui-slider-handle")).count():
                at_start = sliders.first.evaluate("handle => handle.style.left") == "0%"
                sliders.first.press("ArrowRight" if at_start else "ArrowLeft")
            else:
                choice = panel.locator("select").first
                choice.select_option(index=int(not choice.evaluate("list => list.selectedIndex")))
            expect(shown).not_to_have_attribute("data-shown", before)
            expect(panel.locator("img")).to_be_visible()
            expect(panel.locator("img")).not_to_have_js_property("naturalWidth", 0)
        for practice in page.locator(".goodfit-live", has_text="New question").all():
            practice.get_by_role("button", name="New question").click()
            expect(practice.get_by_role("button", name="A", exact=True)).to_be_visible()
            expect(practice.get_by_role("listitem").last).to_contain_text("D.")
        expect(page.locator(".goodfit-still:visible")).to_have_count(0)


def test_training_plays_and_practice_is_marked_and_remembered_in_drive(machine, drive):
    notebook = with_cells(
        drive,
        "from goodfit.widgets.playground import Playground\nPlayground(epochs=30)",
        "from goodfit.questions.practice import Practice\nPractice(0, seed=1)",
    )
    with machine.in_browser(notebook) as page:
        playground, practice = (page.locator(".goodfit-live").nth(n) for n in (0, 1))

        def press(panel, label):
            panel.get_by_role("button", name=label, exact=True).click()

        press(playground, "Reset")
        expect(playground).to_contain_text("Untrained")
        untrained = playground.locator("img").get_attribute("src")
        press(playground, "Train")
        expect(playground).to_contain_text("Epoch 30 of 30")
        assert playground.locator("img").get_attribute("src") != untrained
        playground.locator("select", has_text="16-64-128-16").select_option("16-64-128-16")
        expect(playground).to_contain_text("[2, 16, 64, 128, 16, 1]")

        press(practice, "New question")
        expect(practice.get_by_role("listitem")).to_have_count(4)
        press(practice, "A")
        expect(practice).to_contain_text("of 1 right")
        expect(practice).to_contain_text("To reread")
    assert list(drive.rglob("practice.jsonl"))
