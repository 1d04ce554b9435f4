"""An instructor's commands, on a course that was graded on Linux."""

import json
import shutil
import sys
import zipfile
from urllib.request import Request, urlopen

import openpyxl
import pytest

from goodfit_teach.store.masters import load_master
from tests.classes import cell, edit_master
from tests.systems.programs import GOODFIT, Instructor, lab_options, serving
from tests.systems.travel import JUDGED

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="is about Windows")
off_linux = pytest.mark.skipif(sys.platform == "linux", reason="Linux can grade")


def call(address, token, name, **sent):
    request = Request(f"{address}/{name}", json.dumps(sent).encode(), {"X-Token": token})
    with urlopen(request) as reply:
        return json.load(reply)


def mark_what_is_left(room, points):
    """Marks the one unmarked essay with the requests that the marking page makes."""
    with serving([GOODFIT, "mark", "hw_1", "--no-browser"], room.root) as server:
        overview = call(*server, "overview")
        [essay] = [question for question in overview["questions"] if question["byHand"]]
        [(alias, row)] = [item for item in essay["rows"].items() if "mark" not in item[1]]
        assert "小明" in overview["students"][alias]["name"]
        assert "Because." in call(*server, "notebook", student=alias)["html"]
        change = {"kind": "mark", "question": essay["id"], "subject": alias, "before": None}
        change |= {"after": {"applied": None, "adjust": points}, "origin": "tab", "serial": 1}
        change |= {"answer": row["answer"], "points": essay["points"]}
        assert not any(call(*server, "sync", changes=[change], wanted=[])["reasons"])


def test_a_week_of_teaching(away, trip):
    away.run("export", "here.csv")
    assert (away.root / "here.csv").read_bytes() == (away.root / "on-linux.csv").read_bytes()

    assert "1 new" in away.enrol("id,first_name,last_name\n李,四,李\n")
    assert "Released hw_1." in away.run("release", "hw_1")
    assert "2026-05-01 22:00" in away.run("due", "hw_1", "2026-05-01 22:00")
    away.run("extend", "hw_1", "00417", "--days", 1)
    sent = {"hw_1.ipynb": away.notebook(5), 'what?: "λ".txt': b"a\r\nb\n", "aux.py": b"x = 1"}
    away.run("collect", "hw_1", away.zip({f"li/{name}": data for name, data in sent.items()}))
    assert sorted(away.files("li").values()) == sorted(sent.values())
    away.run("received", "hw_1", "2026-05-01 08:15", "li")
    away.run("mark", "hw_1", "--split", 1, "--out", "packs")
    assert b"Because." in (away.root / "packs/hw_1-marker-1.html").read_bytes()
    mark_what_is_left(away, 2)
    assert "Très bien" in away.run("review", "hw_1", "ada", "--history")

    away.run("feedback", "hw_1")
    page = (away.course.feedback("ada", "hw_1") / "hw_1.html").read_text(encoding="utf-8")
    assert "Très bien ✓" in page
    away.run("report", "hw_1")
    assert "America/New_York" in (away.root / "reports/hw_1.html").read_text(encoding="utf-8")
    away.run("export", "marks.xlsx", "-a", "hw_1")
    rows = {row[1]: row for row in openpyxl.load_workbook(away.root / "marks.xlsx").active.values}
    assert 7.5 in rows["ada"] and 8 in rows["00417"] and 10 in rows["zoë"]
    away.run("export", "away.csv")
    shutil.rmtree(trip / "returning", ignore_errors=True)
    shutil.copytree(away.root, trip / "returning", copy_function=shutil.copyfile)


def test_a_handout_holds_the_same_files_with_the_same_modes(away):
    def contents(name):
        with zipfile.ZipFile(name) as archive:
            return {
                entry.filename: (
                    (entry.create_system, entry.external_attr),
                    contents(archive.open(entry)) if entry.filename.endswith(".zip") else entry.CRC,
                )
                for entry in archive.infolist()
            }

    away.run("handout", "here.zip")
    assert contents(away.root / "here.zip") == contents(away.root / "on-linux.zip")


def test_a_course_begins_here(tmp_path):
    Instructor(tmp_path).run("init", "Zoë's 课程")
    new = Instructor(tmp_path / "Zoë's 课程")
    new.enrol()
    assert "Released a2_l2." in new.run("release", "a2_l2", "--due", "8 May 2031 23:59 UTC")
    assert (new.root / "exchange/goodfit/outbound/a2_l2/a2_l2.checks").is_file()
    assert new.run("update").strip() == "There is nothing to add or replace."
    new.run("quiz", "exam", "--lectures", "0-1", "--versions", 2)
    assert {".html", ".zip", ".xml"} <= {path.suffix for path in (new.root / "exam").iterdir()}
    new.run("slides", "slides")
    assert "λ" in (new.root / "slides/05_penalties.html").read_text(encoding="utf-8")


def test_a_new_term_begins_here(away):
    away.run("update", "--new-term", "../spring")
    spring = Instructor(away.root.with_name("spring"))
    assert "hw_1" in spring.course.assignments()
    assert not spring.students()


def test_marking_takes_another_port_if_the_usual_one_is_busy(away):
    command = [GOODFIT, "mark", "hw_1", "--no-browser"]
    with serving(command, away.root) as first, serving(command, away.root) as second:
        assert first[0] != second[0]
        assert call(*second, "overview")["questions"]


def test_jupyterlab_opens_on_the_course(away):
    with (
        serving([GOODFIT, "lab", *lab_options()], away.root) as (address, token),
        urlopen(f"{address}/formgrader/api/assignments?token={token}") as reply,
    ):
        assert "hw_1" in [assignment["name"] for assignment in json.load(reply)]


@off_linux
def test_grading_and_the_demo_say_what_to_do(away):
    assert "to a Linux machine" in away.refuses("grade", JUDGED, "--force")
    assert "goodfit init" in away.refuses("demo", "demo")


@on_windows
def test_an_edited_assignment_is_not_given_out_unbuilt(away):
    edit_master(away.course, "hw_1", lambda master: cell(master, "code").update(source="6"))
    load_master(away.course, "hw_1")  # Any command may bring this cache up to date.
    release = ["release", "hw_1", "--due", "2031-01-01 12:00"]
    for command in (["build", "hw_1"], release, ["handout", "new.zip"]):
        assert "to a Linux machine" in away.refuses(*command)


@on_windows
def test_the_exchange_says_what_to_do(away):
    assert "goodfit collect ID ZIP" in away.refuses("collect", "hw_1")


@on_windows
def test_a_file_that_a_spreadsheet_has_open_is_left_whole(away):
    with (away.root / "on-linux.csv").open("rb"):
        assert "another program has it open" in away.refuses("export", "on-linux.csv")


@on_windows
def test_an_id_that_windows_would_shorten_is_not_filed_under_another(away):
    away.enrol("id,first_name,last_name\nli.,Al,Made-Up\n")
    download = away.zip({"li./hw_1.ipynb": away.notebook(), "bo_li/hw_1.ipynb": away.notebook()})
    assert "li. must be collected on Linux" in away.run("collect", "hw_1", download, code=1)
    assert away.files("bo_li") and not away.files("li")
