"""The timed outlines name the lectures' real sections, and fill a class."""

import re

import pytest

from tests.lectures.lecture import COURSE, cells, shows_a_widget

PLAN = (COURSE.parent / "docs/teaching-plan.md").read_text(encoding="utf-8")
ROWS = re.findall(
    r"^\| (\d+)\. [^|]+ \| ([^|]+) \| ([^|]+) \|$", PLAN.split("timed outline")[1], re.M
)
OUTLINES = {int(number): columns for number, *columns in ROWS}
CLOSING = 5  # minutes
UNTIMED = {"Check yourself", "In Keras and PyTorch", "Recap"}


def has_widget_by_section(name):
    sections = {}
    for cell in cells(name):
        if cell.cell_type == "markdown":
            sections |= dict.fromkeys(re.findall(r"^## (.+)$", cell.source, re.M), False)
        elif shows_a_widget(cell):
            sections[list(sections)[-1]] = True
    return sections


@pytest.mark.parametrize("name", sorted(path.stem for path in COURSE.glob("[0-9]*.ipynb")))
def test_the_outline_fills_50_or_75_minutes_with_the_lectures_sections(name):
    core, more = (
        [re.fullmatch(r"(.+) \((\d+)(, widget)?\)", part).groups() for part in column.split("; ")]
        for column in OUTLINES[int(name[:2])]
    )
    assert CLOSING + sum(int(minutes) for _, minutes, _ in core) == 50
    assert CLOSING + sum(int(minutes) for _, minutes, _ in core + more) == 75
    planned = {title: bool(widget) for title, _, widget in core + more}
    sections = has_widget_by_section(name)
    assert planned == {t: w for t, w in sections.items() if t in planned or t not in UNTIMED}
