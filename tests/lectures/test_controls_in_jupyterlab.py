"""In real JupyterLab, the picture agrees with the controls, or says that it does not."""

import io
import json
import time

import nbformat
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import chromium, jupyterlab, open_notebook, run_all, run_command

pytestmark = pytest.mark.sweep

IMPORTS = """
import ctypes, pathlib
from matplotlib.patches import Rectangle
from goodfit.widgets import Choice, Slider, Steps, Toggle, Widget
"""
WIDGET = """
class Grey(Widget):
    alt = "A grey square."
    size = (1, 1)
    controls = {
        "level": Steps("level", {f"{10 * n}%": n for n in range(11)}, 2),
        "rate": Slider("rate", {"off": 0, "0.01": 0.01, "0.1": 0.1, "0.5": 0.5, "2,000": 2000}),
        "kind": Choice("kind", ["a", "b", "c"]),
        "on": Toggle("on"),
    }
    presets = {"Black": {"level": 0, "kind": "c", "on": True}}

    @staticmethod
    def compute(**setting):
        with open("computed", "a") as log:
            print(*setting.values(), file=log)
        return setting

    def setup(self, fig):
        self.square = fig.add_artist(Rectangle((0, 0), 1, 1))
        return [self.square]

    def draw(self, setting):
        self.square.set_color(str(setting["level"] / 10))
        return "Shows {level} {rate} {kind} {on}.".format(**setting)

Grey()
"""
# PyDLL keeps Python's lock, so no thread of the kernel can answer until it returns.
WAIT = b"touch busy; for _ in $(seq 600); do [ -e busy ] || break; sleep 0.1; done"
BUSY = f"ctypes.PyDLL(None).system({WAIT})"
LOOK = """async panel => {
    const caption = panel.querySelector("[data-shown]").textContent, image = new Image();
    image.src = panel.querySelector("img").src;
    await image.decode();
    const canvas = new OffscreenCanvas(100, 100).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return [caption, canvas.getImageData(50, 50, 1, 1).data[0]];
}"""


class Student:
    def __init__(self, page, folder):
        self.page, self.folder, self.panel = page, folder, page.locator(".goodfit-live")
        self.readouts = self.panel.locator(".widget-readout")

    def run(self, source):
        self.page.evaluate(
            """source => { jupyterapp.shell.currentWidget.sessionContext.session.kernel
                .requestExecute({code: source}) }""",
            source,
        )

    def occupy_the_kernel(self):
        """Until `settled_level` is called."""
        self.run(BUSY)
        deadline = time.monotonic() + 60
        while not (self.folder / "busy").exists():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(20)

    def drag_to_the_end(self):
        handle = self.panel.get_by_role("slider").first.bounding_box()
        x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + 300, y, steps=6)
        self.page.mouse.up()

    def press(self, label):
        self.panel.get_by_role("button", name=label, exact=True).click()

    def computed(self):
        return (self.folder / "computed").read_text(encoding="utf-8").splitlines()

    def point_at(self, target):
        """Rest the pointer on `target`, and return the settings that get prepared."""
        before, deadline = len(self.computed()), time.monotonic() + 60
        target.hover()
        while len(self.computed()) == before:
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(20)
        expect(self.panel.locator(".goodfit-wanted input")).to_have_value("")
        return self.computed()[before:]

    def sees(self):
        """The caption and the picture's level, both from one instant."""
        caption, grey = self.panel.evaluate(LOOK)
        return caption, round(grey / 25.5)

    def settled_level(self):
        """The level that the slider, the caption and the picture's own pixels all show."""
        (self.folder / "busy").unlink(missing_ok=True)
        self.page.evaluate(
            """async () => { await jupyterapp.shell.currentWidget.sessionContext.session.kernel
                .requestExecute({code: ""}).done }"""
        )
        self.page.wait_for_timeout(1500)  # for a late message to undo it, if one is going to
        expect(self.panel.get_by_text("waiting for Python")).to_be_hidden()
        level = int(self.readouts.first.inner_text().rstrip("%")) // 10
        expect(self.panel).to_contain_text(f"Shows {level} ")
        picture = Image.open(io.BytesIO(self.panel.locator("img").screenshot())).convert("L")
        assert picture.getpixel((50, 50)) == pytest.approx(25.5 * level, abs=4)
        return level


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("controls")
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(source.strip()) for source in (IMPORTS, WIDGET)]
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "grey.ipynb")
    expect.set_options(timeout=30_000)
    with jupyterlab(folder) as lab, chromium(height=1400) as page:
        open_notebook(page, lab, "grey.ipynb")
        yield Student(page, folder)


@pytest.fixture
def student(opened):
    opened.page.mouse.move(0, 0)
    run_all(opened.page)
    expect(opened.panel).to_contain_text("Shows 2 0 a False.")
    opened.panel.scroll_into_view_if_needed()
    return opened


def test_a_press_after_a_drag_wins_while_the_kernel_is_busy(student):
    student.occupy_the_kernel()
    student.drag_to_the_end()
    student.press("Black")
    expect(student.panel.get_by_text("waiting for Python")).to_be_visible()
    assert student.settled_level() == 0
    expect(student.panel).to_contain_text("Shows 0 0 c True.")
    expect(student.panel.get_by_role("checkbox")).to_be_checked()


def test_a_drag_after_a_press_wins_while_the_kernel_is_busy(student):
    student.occupy_the_kernel()
    student.press("Black")
    student.drag_to_the_end()
    assert student.settled_level() == 10


def test_a_step_that_crosses_a_drag_leaves_them_in_agreement(student):
    student.occupy_the_kernel()
    student.drag_to_the_end()
    student.press("Back")
    assert student.settled_level() == 9


def test_prepared_pictures_follow_the_controls_while_the_kernel_is_busy(student):
    panel, slider = student.panel, student.panel.get_by_role("slider").first
    assert student.point_at(panel.get_by_role("checkbox")) == ["2 0 a True"]
    assert student.point_at(panel.get_by_role("button", name="Black")) == ["0 0 c True"]
    levels = [int(setting.split()[0]) for setting in student.point_at(slider)]
    assert levels == [1, 3, 0, 4, 5, 6, 7, 8, 9, 10]
    computed = student.computed()
    student.occupy_the_kernel()
    for act, caption, level in [
        (lambda: slider.press("ArrowRight"), "Shows 3 0 a False.", 3),
        (lambda: student.press("Next"), "Shows 4 0 a False.", 4),
        (lambda: [student.press("Back") for _ in range(2)], "Shows 2 0 a False.", 2),
        (panel.get_by_role("checkbox").click, "Shows 2 0 a True.", 2),
        (lambda: student.press("Black"), "Shows 0 0 c True.", 0),
    ]:
        act()
        assert student.sees() == (caption, level)
    assert student.computed() == computed
    assert student.settled_level() == 0


def test_python_catches_up_with_a_drag_over_prepared_pictures(student):
    student.point_at(student.panel.get_by_role("slider").first)
    student.drag_to_the_end()
    assert student.settled_level() == 10
    expect(student.panel.locator("[data-shown]")).to_have_attribute("data-shown", "10-0-0-0")


def test_a_late_answer_does_not_replace_the_picture_of_a_later_move(student):
    student.point_at(student.panel.get_by_role("slider").first)
    student.occupy_the_kernel()
    student.panel.get_by_role("checkbox").check()  # not prepared, so Python is sure to answer it
    student.panel.get_by_role("checkbox").uncheck()
    student.drag_to_the_end()
    student.panel.evaluate(
        """panel => {
            window.seen = new Set();
            const look = () => {
                seen.add(panel.querySelector("img").src.split(",")[1]);
                seen.add(panel.querySelector("[data-shown]").textContent);
            };
            look();
            new MutationObserver(look).observe(
                panel, {subtree: true, childList: true, attributeFilter: ["src"]});
        }"""
    )
    before = len(student.computed())
    assert student.settled_level() == 10
    assert student.computed()[before] != "10 0 a False", "no late answer came"
    assert student.page.evaluate("seen.size") == 2


def test_preparing_ends_by_itself_and_leaves_nothing_to_save(student):
    before = student.computed()
    student.page.wait_for_timeout(300)
    assert student.computed() == before
    assert len(student.point_at(student.panel.get_by_role("combobox"))) == 2
    student.page.mouse.move(0, 0)
    student.panel.get_by_role("combobox").hover()
    student.run(
        "import ipywidgets, json\n"
        "state = ipywidgets.Widget.get_manager_state()['state']\n"
        "values = [str(model['state'].get('value')) for model in state.values()]\n"
        "pathlib.Path('state').write_text(json.dumps(values))"
    )
    student.settled_level()
    assert len(student.computed()) == len(before) + 2
    values = json.loads((student.folder / "state").read_text(encoding="utf-8"))
    assert any("Shows 2 0 a" in value for value in values)
    assert not any("Shows 2 0 b" in value or "Shows 2 0 c" in value for value in values)


def test_a_typed_number_moves_the_slider_and_a_preset_leaves_it(student):
    for number, typed, shown, caption in [
        (0, "10%", "10%", "Shows 1 0 "),
        (0, "68", "70%", "Shows 7 0 "),
        (0, "<b>much</b>", "70%", "Shows 7 0 "),
        (1, "10%", "0.1", "Shows 7 0.1 "),
        (1, "1,900", "2,000", "Shows 7 2000 "),
        (1, "Off", "off", "Shows 7 0 "),
        (1, "0,5", "0.5", "Shows 7 0.5 "),
    ]:
        readout = student.readouts.nth(number)
        readout.click()
        student.page.keyboard.type(typed)
        student.page.keyboard.press("Enter")
        expect(readout).to_have_text(shown)
        expect(student.panel).to_contain_text(caption)
    student.press("Black")
    expect(student.panel).to_contain_text("Shows 0 0.5 c True.")


def test_after_a_restart_the_still_returns_with_advice_that_works(student):
    page = student.page
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(page.get_by_text("choose Run All Cells in the Run menu.").first).to_be_visible()
    expect(page.locator(".goodfit-still img")).to_be_visible()
    expect(student.panel).to_be_hidden()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    expect(student.panel).to_be_visible()
    student.drag_to_the_end()
    assert student.settled_level() == 10


def test_without_a_kernel_a_moved_control_says_what_to_do(student):
    run_command(student.page, "notebook:shutdown-kernel")
    student.drag_to_the_end()
    expect(student.panel.get_by_text("choose Run All Cells")).to_be_visible()
