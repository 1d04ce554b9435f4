"""Which exam the command writes, and what it refuses to do."""

import re
import shutil
import subprocess
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goodfit.questions import bank
from goodfit_teach.quiz.lectures import ranges, read_lectures
from goodfit_teach.store.course import Course
from tests.cycle.commands import run
from tests.quiz.reading import canvas_parts, explained, grid, moodle, paper


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}


def lectures_asked(folder):
    return Counter(int(re.search(r"lecture (\d+)", q.reread)[1]) for q in explained(folder, 1))


def test_the_same_command_gives_the_same_files_again(quiz, root):
    quiz("midterm")
    first = contents(root / "midterm")
    quiz("midterm")
    assert contents(root / "midterm") == first
    shutil.rmtree(root / "midterm")
    moved = root.rename(root.with_name("moved"))
    (moved / "exams").mkdir()
    quiz("../midterm", folder=moved / "exams")
    assert contents(moved / "midterm") == first


@pytest.mark.sweep
def test_every_kind_of_question_comes_out_the_same_in_another_process(root, monkeypatch):
    options = ["--questions", str(len(bank.generators())), "--versions", "2"]
    written = []
    for hash_seed in "12":  # which decides the order of a set of strings
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        run(root, "goodfit", "quiz", "final", *options)
        written.append(contents(root / "final"))
    assert [name for name in written[1] if written[1][name] != written[0][name]] == []


@pytest.mark.parametrize("other", ["resit", "spring/midterm"])
def test_another_folder_gets_another_exam_which_an_lms_keeps_apart(quiz, root, other):
    quiz("midterm")
    quiz(other)
    first, second = root / "midterm", root / other
    assert {q.prompt for q in paper(first, 1)} != {q.prompt for q in paper(second, 1)}
    assert grid(first)[1][0] != grid(second)[1][0]
    assert canvas_parts(first)[0].get("ident") != canvas_parts(second)[0].get("ident")
    assert not moodle(first).keys() & moodle(second).keys()


def test_another_seed_gives_another_exam_and_never_replaces_a_key(quiz, root):
    quiz("midterm")
    first, before = paper(root / "midterm", 1), contents(root / "midterm")
    shutil.rmtree(root / ".goodfit")
    assert "seed has changed" in quiz("midterm", succeeds=False)
    assert contents(root / "midterm") == before
    shutil.rmtree(root / "midterm")
    quiz("midterm")
    assert {q.prompt for q in paper(root / "midterm", 1)} != {q.prompt for q in first}


def test_nothing_shows_the_seed(quiz, root):
    said = quiz("midterm").encode()
    seed = Course.open(root).seed
    everything = b"".join([said, *contents(root / "midterm").values()])
    everything += b"".join(canvas_parts(root / "midterm")[2].values())
    assert str(seed).encode() not in everything and f"{seed:x}".encode() not in everything


def test_more_versions_leave_the_printed_ones_as_they_are(quiz, root):
    folder = root / "midterm"
    quiz("midterm")
    printed, key = (folder / "papers/version-1.html").read_bytes(), grid(folder)
    (folder / "papers/version-1.pdf").write_text("mine")
    quiz("midterm", "--versions", "3")
    assert (folder / "papers/version-1.html").read_bytes() == printed
    assert (folder / "papers/version-1.pdf").read_text() == "mine"
    assert list(grid(folder)) == [1, 2, 3] and grid(folder)[1] == key[1]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--versions", "1"], "Give --versions 2 or more"),
        (["--versions", "2", "--questions", "2"], "holds another exam (midterm --lectures 1 "),
        (["--versions", "2", "--lectures", "0"], "holds another exam"),
    ],
)
def test_a_key_is_not_replaced_by_one_that_leaves_papers_out(quiz, root, options, said):
    quiz("midterm", "--versions", "2")
    before = contents(root / "midterm")
    assert said in quiz("midterm", *options, succeeds=False)
    assert contents(root / "midterm") == before


@pytest.mark.parametrize("name", ["key.html", "papers/version-2.html", ".gitignore"])
def test_a_file_that_the_instructor_wrote_is_kept(quiz, root, name):
    quiz("midterm")
    (root / "midterm" / name).write_text("mine")
    before = contents(root / "midterm")
    assert f"{name} is not as goodfit wrote it" in quiz("midterm", "--versions=2", succeeds=False)
    assert contents(root / "midterm") == before


def test_a_folder_with_other_files_is_refused(quiz, root):
    assert "a folder of its own" in quiz(".", succeeds=False)
    assert not (root / ".gitignore").exists()


@pytest.mark.parametrize(
    "out", ["course/exam", "source/a1/exam", "assignments/exam", "site/static/exam", "link/exam"]
)
def test_a_place_that_reaches_students_is_refused(quiz, root, out):
    (root / "course").mkdir()
    (root / "link").symlink_to("course")
    assert "may reach students" in quiz(out, succeeds=False)
    assert not (root / out).exists()


def test_git_and_other_users_do_not_see_an_exam(quiz, root):
    quiz("exams/midterm")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    seen = subprocess.check_output(["git", "status", "--short", "-uall"], cwd=root, text=True)
    assert "nbgrader_config.py" in seen and "exams" not in seen
    assert (root / "exams/midterm").stat().st_mode & 0o077 == 0


def test_questions_are_spread_evenly_over_the_lectures(quiz, root):
    quiz("five", "--lectures", "0-1, 5", "--questions", "5")
    asked = lectures_asked(root / "five")
    assert asked.keys() == {0, 1, 5} and sorted(asked.values()) == [1, 2, 2]

    said = quiz("two", "--lectures", "0-1,5", "--questions", "2")
    (left_out,) = {0, 1, 5} - lectures_asked(root / "two").keys()
    assert f"none is on lecture {left_out}." in said


@pytest.mark.sweep
def test_a_paper_on_the_whole_course_asks_about_every_lecture(quiz, root):
    lectures = sorted({generator.number for generator in bank.generators()})
    quiz("final", "--lectures", ranges(lectures))
    asked = lectures_asked(root / "final")
    assert sorted(asked) == lectures and asked.total() == max(20, len(lectures))


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--lectures", "1-"], "cannot read '1-'"),
        (["--lectures", ""], "as in 1-6,9,12-14"),
        (["--lectures", "1-" + "9" * 5000], "cannot read"),
        (["--lectures", "6-1"], "Write 1-6"),
        (["--lectures", "1,90-99"], "no questions on lectures 90-99. The bank covers lectures 0-"),
        (["--questions", "50"], "kinds of question on lecture 1"),
        (["--questions", "0"], "--questions"),
        (["--versions", "501"], "500"),
    ],
)
def test_bad_options_are_explained_and_write_nothing(quiz, root, options, said):
    assert said in quiz("midterm", *options, succeeds=False)
    assert not (root / "midterm").exists()


@given(st.sets(st.integers(0, 30), min_size=1).map(sorted))
def test_lectures_are_read_as_they_are_written(numbers):
    assert read_lectures(ranges(numbers), range(31)) == numbers
