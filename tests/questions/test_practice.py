"""Practice as a student meets it, in JupyterLab, and what the mixed review asks next."""

import re
import shutil
from collections import Counter

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from goodfit.questions import record
from goodfit.questions.bank import generators
from goodfit.questions.practice import LETTERS, Practice, PracticePanel
from tests.browser import chromium, jupyterlab, open_notebook, run_all, run_command
from tests.lectures.lecture import COURSE


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


def answer(panel, rightly):
    panel.letters[(panel.open.answer + (not rightly)) % 4].click()


def test_a_student_answers_reads_why_and_follows_the_link(tmp_path):
    twin = PracticePanel(6, np.random.default_rng(3))  # draws what the notebook's panel will
    cell = "from goodfit.questions.practice import Practice\nPractice(6, seed=3)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    shutil.copy(COURSE / "06_dropout.ipynb", tmp_path)
    expect.set_options(timeout=30_000)
    with jupyterlab(tmp_path) as lab, chromium() as page:
        open_notebook(page, lab, "mine.ipynb")
        run_all(page)
        panel = page.locator(".goodfit-live")

        def press(label):
            panel.get_by_role("button", name=label, exact=True).click()

        for rightly, tally in ((True, "1 of 1 right"), (False, "1 of 2 right")):
            press("New question")
            twin.ask_new()
            expect(panel).not_to_contain_text("To reread")
            expect(panel.locator("li", has_text=re.compile(r"^[A-D]\."))).to_have_count(4)
            right = LETTERS[twin.open.answer]
            chosen = right if rightly else LETTERS[twin.open.answer - 1]
            press(chosen)
            expect(panel).to_contain_text(f"Right, it is {right}." if rightly else f"Not {chosen}.")
            expect(panel).to_contain_text(tally)
            expect(panel.get_by_role("button", name=chosen, exact=True)).to_be_disabled()
        expect(panel).to_contain_text(f"The answer is {right}.")
        expect(panel).not_to_contain_text("$")
        expect(page.locator(".goodfit-still")).to_be_hidden()

        run_command(page, "docmanager:save")
        assert "The answer is" not in (tmp_path / "mine.ipynb").read_text(encoding="utf-8")
        section = twin.open.generator.section
        panel.get_by_role("link", name=section).click()
        expect(page.get_by_role("heading", name=section).last).to_be_in_viewport()


def test_each_press_asks_another_kind_until_all_have_come():
    panel = PracticePanel(0, np.random.default_rng(0))
    own = [generator.name for generator in generators() if generator.number == 0]
    for _ in own:
        panel.ask_new()
    assert sorted(panel.asked) == sorted(own)


def test_a_second_click_changes_no_mark():
    panel = PracticePanel(0, np.random.default_rng(0))
    panel.ask_new()
    right = panel.open.answer
    panel.letters[right - 1].click()
    panel.letters[right].click()
    assert panel.tally.value == "0 of 1 right"
    assert record.answers() == [(panel.asked[0], False)]


def test_a_review_in_a_later_notebook_favours_a_miss_until_it_is_twice_right():
    earlier = PracticePanel(1, np.random.default_rng(0))
    earlier.ask_new()
    answer(earlier, rightly=False)
    (name,) = earlier.asked

    def share():
        rng, history = np.random.default_rng(0), record.answers()
        asked = Counter(record.to_review(rng, generators(), history).name for _ in range(200))
        return asked[name] / 200

    later, came = PracticePanel(3, np.random.default_rng(1)), 0
    for _ in range(12):
        if came < 2:
            assert share() > 0.5
            later.ask_review()
            assert later.open.generator.number <= 3
            came += later.asked[-1] == name
            answer(later, rightly=True)
    assert came == 2 and share() == 0


@pytest.mark.parametrize("damage", [b'{"format": 1, "ques', b"\xff\x00", b"[]", b'{"format": 2}'])
def test_a_damaged_line_of_the_record_costs_only_itself(data_folder, damage):
    record.remember("first", False)
    with (data_folder / "goodfit/practice.jsonl").open("ab") as file:
        file.write(b"\n" + damage)
    record.remember("second", True)
    assert record.answers() == [("first", False), ("second", True)]


def test_an_answer_is_marked_where_no_record_can_be_kept(data_folder):
    data_folder.write_text("a file, where the folder should be", encoding="utf-8")
    panel = PracticePanel(1, np.random.default_rng(0))
    panel.ask_review()
    answer(panel, rightly=True)
    assert panel.tally.value == "1 of 1 right"


@pytest.mark.parametrize("lecture", [23, -1, "06_dropout"])
def test_an_unknown_lecture_is_refused_with_the_range(lecture):
    with pytest.raises(ValueError, match="from 0 to 22"):
        Practice(lecture)
