from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from goodfit_teach.slides.decks import write_decks
from tests.browser import chromium
from tests.cycle.commands import run

pytestmark = pytest.mark.sweep

ROOT = Path(__file__).parents[2]
LECTURES = sorted(path.stem for path in ROOT.glob("course/[0-9]*.ipynb"))
SMALLEST_SCALE = 0.66  # prose of 22 px and code of 15 px

MEASURE = """() => Reveal.getSlides().map((slide, number) => {
  Reveal.slide(number, 0, 99);
  const boxes = [...slide.querySelectorAll(".content :is(p, li, h1, h2, h3, pre, img, table, svg)")]
    .map(element => element.getBoundingClientRect()).filter(box => box.width && box.height);
  return {
    number: number + 1,
    inside: boxes.length > 0
      && boxes.every(b => b.left >= 0 && b.top >= 0 && b.right <= 1280 && b.bottom <= 720),
    scale: Number(slide.style.getPropertyValue("--scale")),
    typeset: !slide.querySelector("[data-mjx-error]")
      && !slide.querySelector(".content").innerText.includes("$"),
  };
})"""


@pytest.fixture(scope="module")
def page():
    with chromium(1280, 720) as page:
        page.context.set_offline(True)
        yield page


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slides")
    run(folder, "goodfit", "init", "course")
    said = run(folder / "course", "goodfit", "slides", folder / "decks")
    assert "Decks: " in said
    return folder / "decks"


def show(page, deck):
    page.goto(deck.as_uri())
    page.wait_for_function("Reveal.isReady()")


@pytest.mark.parametrize("name", LECTURES)
def test_every_slide_fits_at_a_readable_size(page, decks, name):
    show(page, decks / f"{name}.html")
    slides = page.evaluate(MEASURE)
    assert len(slides) >= 10
    assert not [s for s in slides if not (s["inside"] and s["typeset"])]
    assert not [s for s in slides if s["scale"] < SMALLEST_SCALE]


def placed(cell, place):
    cell.metadata.slideshow = {"slide_type": place}
    return cell


def test_an_instructors_own_lecture(page, course, tmp_path):
    printed = new_output("stream", name="stdout", text="<b>as typed</b>")
    cells = [
        placed(new_markdown_cell("## Sums\n\n$$a_1 + b_1 < c$$"), "slide"),
        placed(new_markdown_cell("Say $x^2$ slowly."), "notes"),
        placed(new_code_cell("prepared = 1"), "skip"),
        placed(new_code_cell("print(words)", outputs=[printed]), "slide"),
        placed(new_markdown_cell("- a line\n" * 25), "subslide"),
    ]
    (course.root / "course").mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells), course.root / "course/mine.ipynb")
    assert "Decks: 1. Slides: 3." in run(course.root, "goodfit", "slides", tmp_path / "out")

    show(page, tmp_path / "out/mine.html")
    first = page.locator("section.present")
    assert first.locator(".content svg").is_visible()
    assert "slowly" not in first.inner_text() and "prepared" not in page.inner_html(".slides")
    assert "slowly" in page.evaluate("Reveal.getSlideNotes()")
    page.keyboard.press("ArrowRight")
    shown = " ".join(page.inner_text("section.present").split())
    assert shown == "Sums print(words) <b>as typed</b>"
    assert all(slide["inside"] for slide in page.evaluate(MEASURE))


def deck_of(cells, page, folder):
    nbformat.write(new_notebook(cells=cells), folder / "mine.ipynb")
    write_decks(folder, folder)
    show(page, folder / "mine.html")


def test_a_cell_tagged_output_only_shows_no_code(page, tmp_path):
    printed = new_output("stream", name="stdout", text="dev 84%")
    cell = new_code_cell("print(score)", outputs=[printed], metadata={"tags": ["output-only"]})
    deck_of([placed(cell, "slide")], page, tmp_path)
    assert page.inner_text("section.present").strip() == "dev 84%"


def test_no_line_starts_with_the_full_stop_after_a_formula(page, tmp_path):
    lines = [f"{'i' * length} $x$. Next" for length in range(90, 170)]
    deck_of([placed(new_markdown_cell(line), "slide") for line in lines], page, tmp_path)
    offsets = page.evaluate("""() => Reveal.getSlides().map((slide, number) => {
      Reveal.slide(number);
      const formula = slide.querySelector("mjx-container"), stop = new Range();
      stop.setStart(formula.nextSibling, 0);
      stop.setEnd(formula.nextSibling, 1);
      return stop.getBoundingClientRect().left - formula.getBoundingClientRect().left;
    })""")
    assert min(offsets) > 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "mine.ipynb is not a notebook"), (nbformat.writes(new_notebook()), "slide type")],
)
def test_a_lecture_that_gives_no_slides_is_explained(course, tmp_path, content, cause):
    (course.root / "course").mkdir(exist_ok=True)
    (course.root / "course/mine.ipynb").write_text(content, encoding="utf-8")
    assert cause in run(course.root, "goodfit", "slides", tmp_path / "out", succeeds=False)
