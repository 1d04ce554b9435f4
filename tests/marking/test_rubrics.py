"""A master's rubric: how it is read, and what editing it does to marks."""

from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodfit_teach.grades.editing import editing
from goodfit_teach.marking.alike import alike_order
from goodfit_teach.marking.session import Session
from goodfit_teach.store.entries import Given
from tests.marking.marked_class import ESSAY, RUBRIC, essay_marks, rubric, set_rubric


@pytest.fixture
def marked(room):
    """Ada has the first item, and li the other two."""
    first, *others = (item.id for item in rubric(room))
    with editing(room.course, "hw_1") as edit:
        edit.book.enter("ada", "mark", ESSAY, Given(2), who="a marker", applied=[first])
        edit.book.enter("li", "mark", ESSAY, Given(2), who="a marker", applied=others)
    return room


def words_given(room, student):
    return [item.words for item in room.grade_of(student).cells[ESSAY].applied]


def test_feedback_keeps_the_missed_items_from_one_who_can_still_hand_in_on_time(marked):
    def page(student):
        return (marked.root / f"feedback/{student}/hw_1/hw_1.html").read_text(encoding="utf-8")

    marked.run("due", "hw_1", "2026-05-02 12:00 UTC")
    marked.run("extend", "hw_1", "ada", "--until", f"{date.today() + timedelta(2)} 12:00 UTC")
    assert "left out, for 1 student: ada\n" in marked.run("feedback", "hw_1", "--no-release")
    assert "Gives a reason" in page("ada")
    assert "Is polite" not in page("ada")
    assert "Gives a reason" in page("li")
    marked.run("extend", "hw_1", "ada", "--remove")
    assert "left out" not in marked.run("feedback", "hw_1", "--no-release")
    assert "Is polite" in page("ada")


def test_a_rubric_that_does_not_add_up_is_refused(room):
    set_rubric(room, [RUBRIC[0], "- 2 marks: not in the form of an item"])
    assert "'essay' adds up to 2, but the cell is worth 4" in room.run("build", "hw_1", code=1)


def test_building_an_edited_rubric_rescores_and_makes_nothing_stale(marked):
    reworded = "- (1.5 marks) Gives a good reason\n  for wanting them."
    set_rubric(marked, [RUBRIC[2], reworded, RUBRIC[1].replace("1 mark", "1.5 marks")])
    marked.run("build", "hw_1")
    assert (marked.state("ada"), marked.state("li")) == (("marked", 7.5), ("marked", 8.5))
    assert essay_marks(marked) == {"ada": 1.5, "bo_li": None, "li": 2.5}
    assert words_given(marked, "ada") == ["Gives a good reason for wanting them."]
    for published in ("assignments", "solutions"):
        assert "polite" not in (marked.root / published / "hw_1/hw_1.ipynb").read_text()


def test_an_item_that_leaves_the_master_stays_on_the_answers_that_have_it(marked):
    set_rubric(marked, ["- (4 marks) Something else entirely."])
    Session(marked.course, "hw_1")
    assert essay_marks(marked) == {"ada": 2, "bo_li": None, "li": 2}
    assert words_given(marked, "ada") == ["Gives a reason for wanting them."]


def test_a_score_changed_in_formgrader_keeps_its_items(marked):
    marked.mark("ada", essay=2.5)
    cell = marked.grade_of("ada").cells[ESSAY]
    assert (len(cell.applied), cell.adjustment) == (1, 0.5)


def test_the_mark_of_an_answer_that_returns_follows_the_rubric(marked):
    original = marked.files("ada")["hw_1.ipynb"]
    marked.hand_in("ada", "2026-05-02 12:00 UTC", marked.notebook(essay="Another."))
    marked.grade()
    marked.mark("ada", essay=4)
    set_rubric(marked, [RUBRIC[0].replace("2", "3"), RUBRIC[1]])
    Session(marked.course, "hw_1")
    assert essay_marks(marked)["ada"] == 4
    marked.hand_in("ada", "2026-05-03 12:00 UTC", original)
    marked.grade()
    assert essay_marks(marked)["ada"] == 3


def test_marks_are_held_while_the_points_differ_and_come_back_as_they_were(marked):
    marked.set_points(essay=8)
    set_rubric(marked, [line.replace("(2", "(4").replace("(1", "(2") for line in RUBRIC])
    Session(marked.course, "hw_1")
    marked.grade()
    assert "ada, essay: 2 of 4" in marked.run("review", "hw_1")
    marked.set_points(essay=4)
    set_rubric(marked, RUBRIC)
    marked.grade()
    assert essay_marks(marked) == {"ada": 2, "bo_li": None, "li": 2}
    assert [item.points for item in rubric(marked)] == [2, 1, 1]


@given(st.lists(st.integers(0, 4), max_size=30))
def test_alike_answers_come_together(topics):
    answers = {str(n): f"Because of topic{t}, word{t} and own{n}." for n, t in enumerate(topics)}
    order = alike_order(answers)
    assert sorted(order) == sorted(answers)
    seen = [topics[int(name)] for name in order]
    runs = [topic for place, topic in enumerate(seen) if seen[place - 1 : place] != [topic]]
    assert len(runs) == len(set(topics))
