"""Keeps the marks that a master's text states equal to the points of its cells."""

import re
from typing import Any

from goodfit_teach.notebooks.reading import markup_of
from goodfit_teach.text.wording import points

NUMBER = r"\d+(?:\.\d+)?"
WRITTEN = rf"(,\s+of\s+which\s+){NUMBER}(?=\s+are\s+for\s+(?:\w+\s+){{0,2}}written)"
TOTAL = re.compile(rf"(?<=\*\*Marks:\*\*\s){NUMBER}(?:{WRITTEN})?")
QUESTION = re.compile(rf"(Question \d+ )\({NUMBER} marks?\)")


def restate_marks(cells: list[Any], questions: bool) -> None:
    """Rewrites "**Marks:** 100, of which 20 are for written answers" from the cells' points.

    With `questions`, also "Question 1 (10 marks)" in the text just above a written answer.
    """
    written = [_points(cell) if markup_of(cell).get("solution") else 0 for cell in cells]
    total = points(sum(map(_points, cells)))

    def totals(found: re.Match[str]) -> str:
        return total + (found[1] + points(sum(written)) if found[1] else "")

    for index, cell in enumerate(cells):
        if cell["cell_type"] != "markdown" or markup_of(cell).get("solution"):
            continue
        cell["source"] = TOTAL.sub(totals, cell["source"])
        below = markup_of(cells[index + 1]) if index + 1 < len(cells) else {}
        if questions and below.get("solution") and below.get("grade"):
            worth = written[index + 1]
            stated = f"({points(worth)} mark{'' if worth == 1 else 's'})"
            if len(QUESTION.findall(cell["source"])) == 1:
                cell["source"] = QUESTION.sub(rf"\g<1>{stated}", cell["source"])


def _points(cell: Any) -> float:
    markup = markup_of(cell)
    return float(markup.get("points", 0)) if markup.get("grade") or markup.get("task") else 0
