import re

from tests.lectures.lecture import COURSE, cells


def test_the_map_links_every_lecture_and_assignment_in_order():
    prose = "\n".join(cell.source for cell in cells("start", "markdown"))
    rows = "\n".join(line for line in prose.splitlines() if line.startswith("|"))
    linked = [(COURSE / path).resolve() for path in re.findall(r"\]\(([^)]+)\)", rows)]
    lectures = sorted(COURSE.glob("[0-9]*.ipynb"))
    assignments = sorted(COURSE.parent.glob("assignments/*/*.ipynb"))
    assert [path for path in linked if path.parent == COURSE] == lectures
    assert [path for path in linked if path.parent != COURSE] == assignments


def test_no_page_points_to_the_answers_as_a_hub_copies_the_folder_whole():
    for path in COURSE.glob("*.ipynb"):
        for cell in cells(path.stem):
            assert "self-study" not in cell.metadata.get("tags", [])
            assert not re.search(r"\b(solutions|source)/", cell.source)
