"""What every saved lecture must be. Select one with `-k 05_penalties`."""

import json
import re
from itertools import pairwise

import pytest

from tests.lectures.lecture import COURSE, cells, shows_a_widget

pytestmark = pytest.mark.parametrize("name", sorted(p.stem for p in COURSE.glob("[0-9]*.ipynb")))


def prose(name):
    return "\n\n".join(cell.source for cell in cells(name, "markdown"))


def headings(name):
    return re.findall(r"^#+ (.+)$", re.sub(r"(?s)```.*?```", "", prose(name)), re.MULTILINE)


def test_is_small_and_names_no_machine(name):
    text = (COURSE / f"{name}.ipynb").read_text(encoding="utf-8")
    assert len(text.encode()) < 2_000_000
    text = re.sub(r"[A-Za-z0-9+/=]{200,}", "", text)
    assert not re.search(r"/(home|Users|tmp|work|root)/|site-packages|[A-Z]:\\\\Users", text)
    metadata = json.loads(text)["metadata"]
    assert metadata["kernelspec"]["name"] == "python3" and "widgets" not in metadata


def test_was_run_once_in_order_and_cleanly(name):
    for count, cell in enumerate(cells(name, "code"), start=1):
        assert cell.execution_count == count and "execution" not in cell.metadata
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr", cell.source


def test_cells_are_short(name):
    for cell in cells(name, "code"):
        assert len(cell.source.splitlines()) <= 25, cell.source


def test_every_cell_has_its_place_in_the_slides(name):
    slides = []
    for cell in cells(name):
        place = cell.metadata.get("slideshow", {}).get("slide_type")
        # Not "-": JupyterLab saves that choice as "", and its deck never shows a cell with "-".
        assert place in {"slide", "", "fragment", "notes", "skip"}, cell.source
        if place == "slide":
            slides.append([])
        if place not in {"notes", "skip"}:
            slides[-1].append(cell)
    assert len(slides) >= 10
    for slide in slides:
        text = " ".join(cell.source for cell in slide if cell.cell_type == "markdown")
        text = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$|\]\(.*?\)", " ", text)
        words = sum(any(map(str.isalpha, word)) for word in text.split())
        outputs = [output for cell in slide for output in cell.get("outputs", [])]
        pictures = sum("image/png" in output.get("data", {}) for output in outputs)
        assert pictures <= 1 and words <= (30 if pictures else 70), slide[0].source


def test_every_widget_is_followed_by_folded_answers(name):
    for cell, following in pairwise(cells(name)):
        if shows_a_widget(cell):
            assert "<details>" in following.source, cell.source


def test_the_recap_links_its_sources(name):
    assert "](https://" in prose(name).split("## Recap")[1]


def test_has_the_usual_parts(name):
    titles = headings(name)
    assert {"Check yourself", "In Keras and PyTorch", "Recap"} <= set(titles)
    assert len(set(titles)) == len(titles), "links need headings that differ"
    assert not [title for title in titles if re.search(r"[$`*<\[]", title)]
    section = prose(name).split("## In Keras and PyTorch")[1].split("\n## ")[0]
    snippets = "\n".join(re.findall(r"(?s)```python\n(.*?)```", section))
    assert "import keras" in snippets and "import torch" in snippets
    compile(snippets, name, "exec")


def test_every_figure_and_widget_has_a_picture_with_alt_text(name):
    for cell in cells(name, "code"):
        bundles = [output.get("data", {}) for output in cell.outputs]
        page = "".join(bundle.get("text/html", "") for bundle in bundles)
        alts = re.findall(r'<img alt="([^"]*)"[^>]*src="data:image/png', page)
        assert len(alts) == sum("image/png" in bundle for bundle in bundles), cell.source
        assert all(len(alt.split()) >= 5 for alt in alts), alts
        assert not any("<Figure" in bundle.get("text/plain", "") for bundle in bundles)
    assert any(map(shows_a_widget, cells(name)))


def test_links_resolve(name):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(name)):
        target = COURSE / (path or f"{name}.ipynb")
        if not target.exists():
            broken.append(path)
        elif anchor and target.parent == COURSE:
            anchors = [title.replace(" ", "-") for title in headings(target.stem)]
            broken += [f"{path}#{anchor}"] * (anchor not in anchors)
    assert not broken
