"""Shares out the unmarked answers as packs: marking pages that open offline, and name nobody."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Literal

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.marking.page import render_page
from goodfit_teach.marking.session import Session
from goodfit_teach.notebooks.master import Json
from goodfit_teach.store.digests import digest
from goodfit_teach.store.releases import require_private
from goodfit_teach.text.wording import count

Share = list[tuple[str, str]]  # (question, alias)
By = Literal["question", "student"]


def write_packs(session: Session, markers: int, by: By, folder: Path) -> list[str]:
    """Writes one pack for each marker, and returns what to tell the instructor."""
    course, assignment = session.course, session.assignment
    require_private(course, folder, "packs, which hold model answers,", "packs")
    overview = session.overview()
    waiting = [
        (question["id"], alias)
        for question in overview["questions"]
        for alias in question["order"]
        if question["byHand"] and _is_unmarked(question["rows"][alias])
    ]
    if not waiting:
        raise CourseError(f"No answer in {assignment} waits to be marked. {overview['notice']}")
    shares = _share_out(waiting, markers, by)
    paths = [folder / f"{assignment}-marker-{n + 1}.html" for n in range(markers)]
    if taken := [path for path in paths if path.exists()]:
        raise CourseError(f"{taken[0]} exists, and someone may be marking it. Use another folder.")
    lines = []
    for path, share in zip(paths, shares, strict=True):
        pack: Json = _pack(session, overview, share) | {"name": path.stem}
        write_atomically(path, render_page(session, {"pack": pack}))
        cells = ", ".join(session.questions[q["id"]].cell[1] for q in pack["questions"])
        lines.append(f"{path}: {count(len(share), 'answer')} to {cells}")
    lines.append("Send each marker one file. When their marks come back, run:")
    lines.append(f"  goodfit mark {assignment} --import FILE...")
    return [*lines, overview["notice"]] if overview["notice"] else lines


def _is_unmarked(row: Json) -> bool:
    return "held" in row or not ("mark" in row or "auto" in row)


def _share_out(waiting: Share, markers: int, by: By) -> list[Share]:
    """Keeps each student, or each question, with one marker. Too few questions are cut evenly."""
    groups: dict[str, Share] = defaultdict(list)
    for question, alias in waiting:
        groups[question if by == "question" else alias].append((question, alias))
    if markers > (most := len(waiting if by == "question" else groups)):
        raise CourseError(f"What is left to mark makes {count(most, 'pack')} at most.")
    if markers > len(groups):
        ends = [len(waiting) * number // markers for number in range(markers + 1)]
        return [waiting[start:end] for start, end in pairwise(ends)]
    shares: list[Share] = [[] for _ in range(markers)]
    for group in sorted(groups.values(), key=len, reverse=True):
        min(shares, key=len).extend(group)
    return shares


def _pack(session: Session, overview: Json, share: Share) -> Json:
    """Returns an overview of this share alone, with the answers in it."""
    rows: dict[str, Json] = defaultdict(dict)
    work: dict[str, Json] = defaultdict(dict)
    figures: dict[str, int] = {}  # Many students' figures are the same, and are packed once.
    for found in session.answers([(*pair, None) for pair in share])["answers"]:
        if shown := found.get("work"):
            places = [figures.setdefault(figure, len(figures)) for figure in shown["figures"]]
            rows[found["question"]][found["student"]] = found["row"]
            work[found["question"]][found["student"]] = shown | {"figures": places}
    questions = [
        question
        | {"order": [alias for alias in question["order"] if alias in mine], "rows": mine}
        | {"work": work[question["id"]]}
        for question in overview["questions"]
        if (mine := rows.get(question["id"]))
    ]
    return {
        "id": digest(share)[:16],
        "questions": questions,
        "students": {alias: {"graded": True, "problems": []} for _, alias in share},
        "figures": list(figures),
    }
