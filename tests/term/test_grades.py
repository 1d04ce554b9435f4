from datetime import timedelta

from tests.classes import cell, edit_master
from tests.term.classroom import POLICY

DUE = "2026-05-08 23:59"
TWO_DAYS_LATE = "2026-05-10 09:00 America/New_York"


def test_a_submission_from_missing_to_marked_and_back(room):
    assert room.state("ada") == ("missing", None)
    room.hand_in("ada", content=room.notebook(5))
    assert room.state("ada") == ("not graded", None)
    room.grade()
    assert room.state("ada") == ("needs marking", None)
    room.mark("ada", essay=0)
    assert room.state("ada") == ("marked", 5)
    edit_master(room.course, "hw_1", lambda n: cell(n, "code").update(source="score() // 6 * 6"))
    assert room.state("ada") == ("stale", None)
    room.grade()
    assert room.state("ada") == ("marked", 0)
    room.hand_in("ada", "2026-05-02 12:00 UTC", b'{"cells": [')
    assert room.state("ada") == ("stale", None)
    room.grade()
    assert room.state("ada") == ("needs review", None)
    room.mark("ada", essay=3)
    assert room.state("ada") == ("unreadable", None) and "cut short" in room.grade_of("ada").reason
    room.mark("ada", code=4)
    assert room.state("ada") == ("marked", 7)


def test_a_marker_s_score_extra_credit_and_comment_count(room):
    room.marked("ada", 2, 3)
    with room.course.gradebook() as gradebook:
        grade = gradebook.find_grade("code", "hw_1", "hw_1", "ada")
        grade.manual_score, grade.extra_credit = 5, 0.5
        gradebook.find_comment("essay", "hw_1", "hw_1", "ada").manual_comment = "Good."
        gradebook.db.commit()
    grade = room.grade_of("ada")
    assert (grade.total, grade.points) == (8.5, 10)
    assert grade.comments == {("hw_1", "essay"): "Good."}


def test_by_default_late_work_is_noted_and_keeps_its_mark(room):
    assert "Friday 2026-05-08 23:59 UTC+08:00" in room.run("due", "hw_1", f"{DUE} +0800")
    room.marked("ada", when="2026-05-09 01:29 +0800")
    row = room.exported()["ada"]
    assert (row["score"], row["late"], row["due"]) == ("10", "1 hour 30 minutes", f"{DUE}:00+08:00")


def test_the_policy_takes_from_the_whole_mark_and_nbgrader_agrees(room):
    room.write("term.toml", POLICY)
    room.run("due", "hw_1", DUE)
    room.marked("ada", 6, 3, when=TWO_DAYS_LATE)
    room.marked("bo_li", when="2026-05-09 00:14 America/New_York")
    room.marked("li", when="2026-05-20 12:00 UTC")
    scores = {student: row["score"] for student, row in room.exported().items()}
    assert scores == {"ada": "7.2", "bo_li": "10", "li": "0", "00417": ""}
    assert room.nbgraders_totals() == {"ada": 7.2, "bo_li": 10, "li": 0, "00417": 0}


def test_an_extension_works_before_and_after_handing_in(room):
    room.write("term.toml", POLICY)
    room.run("due", "hw_1", DUE)
    assert "2026-05-09 23:59" in room.run("extend", "hw_1", "Ada Sample", "--days", 1)
    room.marked("ada", when=TWO_DAYS_LATE)
    assert room.exported()["ada"]["score"] == "9"
    room.run("extend", "hw_1", "ada", "--until", "2026-05-11")
    room.run("due", "hw_1", "2026-05-07 23:59")
    with room.course.gradebook() as gradebook:
        assert gradebook.find_submission("hw_1", "ada").extension == timedelta(days=4)
    assert room.nbgraders_totals()["ada"] == room.grade_of("ada").total == 10
    room.run("extend", "hw_1", "ada", "--remove")
    assert room.nbgraders_totals()["ada"] == room.grade_of("ada").total == 7


def test_an_extension_granted_through_nbgrader_counts(room):
    room.write("term.toml", POLICY)
    room.run("due", "hw_1", DUE)
    room.marked("ada", when=TWO_DAYS_LATE)
    room.run("extend", "hw_1", "ada", "--days", 1)
    assert room.state("ada") == ("marked", 9)
    for days, total in [(3, 10), (0, 8), (1, 9)]:
        with room.course.gradebook() as gradebook:
            gradebook.grant_extension("hw_1", "ada", days=days)
        assert room.exported()["ada"]["score"] == str(total)
        room.grade()
        assert room.nbgraders_totals()["ada"] == room.grade_of("ada").total == total
    room.run("due", "hw_1", "2026-05-01 23:59")
    assert "ada has until Saturday 2026-05-09 23:59" in room.run("due", "hw_1")


def test_days_of_extension_follow_the_clock_into_winter(room):
    room.run("due", "hw_1", "2026-10-30 23:59 America/New_York")
    output = room.run("extend", "hw_1", "ada", "--days", 3)
    assert "2026-11-02 23:59 America/New_York (UTC-05:00)" in output


def test_a_time_goes_only_to_marks_that_wait_for_one_and_can_be_undone(room):
    room.write("term.toml", POLICY)
    room.run("due", "hw_1", DUE)
    names = ["sampleada_LATE_101_1", "libo_102_2", "otestzoe_LATE_103_3"]
    path = room.zip({f"{name}_hw_1.ipynb": room.notebook() for name in names})
    room.run("collect", "hw_1", path)
    room.grade()
    for student in ("ada", "bo_li", "li"):
        room.mark(student, essay=4)

    def totals():
        ours = [room.grade_of(student).total for student in ("ada", "bo_li", "li")]
        theirs = room.nbgraders_totals()
        assert [10 if t is None else t for t in ours] == [theirs[s] for s in ("ada", "bo_li", "li")]
        return ours

    assert room.state("ada") == ("time unknown", None) and totals() == [None, 10, None]
    room.run("received", "hw_1", "2026-05-09 09:00", "li")
    assert "1 student: ada" in room.run("received", "hw_1", TWO_DAYS_LATE)
    room.run("collect", "hw_1", path)
    assert totals() == [8, 10, 9]
    assert "No mark of hw_1 waits" in room.run("received", "hw_1", TWO_DAYS_LATE)
    room.run("received", "hw_1", "2026-05-20 09:00", "li")
    assert totals() == [8, 10, 0]
    for expected in ([8, 10, 9], [None, 10, 9]):
        room.run("received", "hw_1", "--undo")
        assert totals() == expected
    room.run("received", "hw_1", "--undo", "li")
    assert totals() == [None, 10, None]
    assert "no `goodfit received` to take back" in room.refuses("received", "hw_1", "--undo")


def test_a_mistyped_id_is_not_steered_to_one_of_several_that_are_as_close(empty):
    empty.enrol("id,name\nstudent002,Ada Sample\nstudent029,Bo Sample\nstudent117,Cy Sample\n")
    empty.run("due", "hw_1", f"{DUE} UTC")
    said = empty.refuses("extend", "hw_1", "student02", "--days", 1)
    assert "Did you mean one of student002, student029?" in said


def test_bad_deadlines_change_nothing(room):
    assert "no due date" in room.refuses("extend", "hw_1", "ada", "--days", 1)
    assert "CST is ambiguous" in room.refuses("release", "hw_1", "--due", f"{DUE} CST")
    room.run("due", "hw_1", f"{DUE} UTC")
    assert "Did you mean ada" in room.refuses("extend", "hw_1", "li", "adda", "--days", 1)
    assert "no extension" in room.refuses("extend", "hw_1", "ada", "--until", "2026-05-01")
    assert "one of" in room.refuses("extend", "hw_1", "ada")
    assert "Nothing was collected" in room.refuses("received", "hw_1", DUE, "ada")
