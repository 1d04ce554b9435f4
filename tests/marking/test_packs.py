"""Packs are marked offline in Chromium, and their files are imported."""

import json

import pytest
from playwright.sync_api import expect

from tests.marking.marked_class import ESSAYS, essay_marks, go_to, press, shown


def open_pack(tabs, room, number=1):
    tabs.set_offline(True)
    page = tabs.new_page()
    page.goto((room.root / f"packs/hw_1-marker-{number}.html").as_uri())
    return page


def download(page, path, who="Marker Two"):
    page.locator("#download").click()
    page.locator("#marker").fill(who)
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    started.value.save_as(path)
    expect(page.locator("#saved")).to_have_text("All downloaded")
    return path


@pytest.mark.parametrize("by", ["question", "student"])
def test_each_unmarked_answer_is_in_one_pack_and_no_pack_names_anyone(room, by):
    room.mark("li", essay=1)
    room.run("mark", "hw_1", "--split", 2, "--by", by, "--out", "packs")
    packs = [path.read_text() for path in (room.root / "packs").iterdir()]
    held = [[s for s, essay in ESSAYS.items() if essay[:5] in pack] for pack in packs]
    assert sorted(held) == [["ada"], ["bo_li"]]
    for private in ("bo_li", "Sample", "example.edu", "return 6", str(room.course.seed)):
        assert not any(private in pack for pack in packs)


def test_a_pack_keeps_its_marks_and_its_files_import_in_any_order_and_again(room, tabs, tmp_path):
    room.run("mark", "hw_1", "--split", 1, "--out", "packs")
    page = open_pack(tabs, room)
    go_to(page, "bo_li")
    expect(page.locator("#answer")).to_contain_text("</script>")
    press(page, "1", "a")
    page.keyboard.type("No markup, please.")
    press(page, "Control+Enter")
    early = download(page, tmp_path / "early.json")
    page.reload()
    assert shown(page) == "bo_li"
    press(page, "2")
    go_to(page, "ada")
    press(page, "0")
    late = download(page, tmp_path / "late.json")

    assert "from Marker Two: 1 mark, 1 rubric item." in room.run("mark", "hw_1", "--import", early)
    assert essay_marks(room) == {"ada": None, "bo_li": 2, "li": None}
    assert "from Marker Two: 2 marks." in room.run("mark", "hw_1", "--import", late)
    assert essay_marks(room) == {"ada": 0, "bo_li": 3, "li": None}
    assert "No markup, please." in [
        i.words for i in room.grade_of("bo_li").cells["hw_1", "essay"].applied
    ]
    room.mark("ada", essay=1)
    assert room.run("mark", "hw_1", "--import", late, early).count("nothing new") == 2
    assert essay_marks(room) == {"ada": 1, "bo_li": 3, "li": None}
    assert "by Marker Two" in room.run("review", "hw_1", "bo_li", "--history")


def test_a_conflict_and_a_changed_answer_are_held_back_and_the_rest_is_saved(room, tabs, tmp_path):
    room.run("mark", "hw_1", "--split", 1, "--out", "packs")
    page = open_pack(tabs, room)
    press(page, "f", "f", "f")
    marks = download(page, tmp_path / "marks.json")
    room.mark("ada", essay=1, who="a colleague")
    room.hand_in("li", "2026-05-02 12:00 UTC", room.notebook(essay="Something else."))
    room.grade()

    said = room.run("mark", "hw_1", "--import", marks, code=1)
    assert "mark for ada, essay. Meanwhile it was given 1 of 4, by a colleague." in said
    assert "mark for li, essay. The answer has changed since it was read." in said
    assert essay_marks(room) == {"ada": 1, "bo_li": 4, "li": None}
    room.run("mark", "hw_1", "--import", marks, "--overwrite", code=1)
    assert essay_marks(room) == {"ada": 4, "bo_li": 4, "li": None}


def test_wrong_files_and_options_are_refused_and_change_nothing(room, tabs, tmp_path):
    room.run("mark", "hw_1", "--split", 1, "--out", "packs")
    page = open_pack(tabs, room)
    press(page, "f")
    good = download(page, tmp_path / "good.json")
    fields = json.loads(good.read_text())
    infinite = fields["changes"][0] | {"after": {"applied": None, "adjust": float("inf")}}
    for wrong, cause in [
        ({"assignment": "hw_2"}, "is for hw_2, not hw_1"),
        ({"course": "other"}, "another course folder"),
        ({"format": 99}, "newer goodfit"),
        ({"changes": [infinite]}, "entry 1 is damaged: expected a number"),
        ({"changes": [[]]}, "entry 1 is damaged"),
    ]:
        (bad := tmp_path / "bad.json").write_text(json.dumps(fields | wrong))
        assert cause in room.refuses("mark", "hw_1", "--import", good, bad)
    for options, cause in [
        ("--import packs/hw_1-marker-1.html", "Download marks"),
        ("--import", "at least one FILE"),
        ("--split 2", "--out DIR"),
        ("--split 4 --out more", "3 packs at most"),
        ("--split 1 --out packs", "exists"),
        ("--split 1 --out assignments/hw_1", "may reach students"),
        ("--split 1 --out feedback/packs", "may reach students"),
    ]:
        assert cause in room.refuses("mark", "hw_1", *options.split())
