"""Linux's part in a course's trip to another system and back.

python -m tests.systems.travel leave TRIP     grades a class, in TRIP/left
GOODFIT_TRIP=TRIP pytest tests/systems        teaches it for a week, in TRIP/returning
python -m tests.systems.travel return TRIP    takes it back, and grades what came in
"""

import shutil
import sys
from pathlib import Path

from goodfit_teach.authoring.layout import lay_out
from goodfit_teach.store.attempts import Attempt, store_attempt
from tests.classes import MASTERS
from tests.term.classroom import POLICY, ROSTER, Classroom

JUDGED = "a5_initialization"


def leave(trip):
    room = Classroom(lay_out(trip / "left").root)
    shutil.copytree(MASTERS / "hw_1", room.course.source("hw_1"))
    room.write("term.toml", POLICY)
    room.enrol(ROSTER + "zoë,Zoë,Made-Up,z@example.edu,105\n")
    room.run("release", "hw_1", "--due", "2026-05-01 23:59")
    room.hand_in("ada", content=room.notebook(4.5, "Parce que λ est élevé."))
    room.hand_in("00417", "2026-05-02 12:00 UTC")
    room.hand_in("zoë", name="données/hw_1.ipynb")
    room.grade()
    room.mark("ada", "Très bien ✓", essay=3)
    room.mark("zoë", essay=4)
    room.run("feedback", "hw_1")

    solved = (room.course.solution(JUDGED) / f"{JUDGED}.ipynb").read_bytes()
    store_attempt(room.course, JUDGED, "ada", {f"{JUDGED}.ipynb": solved}, Attempt())
    room.run("grade", JUDGED)
    room.run("export", "on-linux.csv")
    room.run("handout", "on-linux.zip")


def take_back(trip):
    room = Classroom(trip / "returning")
    room.run("export", "back.csv")
    assert (room.root / "back.csv").read_bytes() == (room.root / "away.csv").read_bytes()
    assert "up to date" in room.run("build", "hw_1", "--check")
    room.grade()
    states = {student: room.state(student) for student in ("ada", "zoë", "00417", "li")}
    assert states == {
        "ada": ("marked", 7.5),
        "zoë": ("marked", 10),
        "00417": ("marked", 8),
        "li": ("needs marking", None),
    }, states
    assert room.grade_of("li").cells["hw_1", "code"].score == 5
    print("Back on Linux, every mark stands, and the new work is graded.")


if __name__ == "__main__":
    {"leave": leave, "return": take_back}[sys.argv[1]](Path(sys.argv[2]).absolute())
