"""The files of an exam: its key, its papers, and the same questions for Canvas and Moodle."""

import base64
from collections.abc import Sequence
from pathlib import Path

from goodfit_teach.files import zipped
from goodfit_teach.quiz.exam import Exam, Item, Version
from goodfit_teach.quiz.lectures import named
from goodfit_teach.text.pages import templates
from goodfit_teach.text.wording import count


def documents(exam: Exam, versions: Sequence[Version], lectures: Path) -> dict[str, bytes]:
    """Returns each file by its name. The key comes first, so that no paper is saved without it."""
    jinja = templates("goodfit_teach.quiz", lectures)
    jinja.filters |= {"base64": lambda png: base64.b64encode(png).decode(), "counted": count}
    groups: list[list[Item]] = [[] for _ in exam.generators]
    items = [item for version in versions for item in version.items]
    for item in items:
        groups[item.kind].append(item)
    # Canvas replaces a quiz that it has imported under the same identifier, so each exam has one.
    quiz = f"g{exam.keyed('quiz', versions[0].code)[:20]}"
    jinja.globals |= {
        "title": exam.title,
        "covers": named(exam.lectures),
        "length": exam.length,
        "quiz": quiz,
        "groups": list(zip(exam.generators, groups, strict=True)),
    }

    def render(template: str, shown: Sequence[Version] = versions) -> bytes:
        return jinja.get_template(template).render(versions=shown).encode()

    canvas = {
        "imsmanifest.xml": render("canvas_manifest.xml"),
        f"{quiz}/{quiz}.xml": render("canvas_questions.xml"),
        f"{quiz}/assessment_meta.xml": render("canvas_settings.xml"),
        **{f"images/{item.id}.png": item.picture.png for item in items if item.picture},
    }
    return {
        "key.html": render("key.html"),
        "canvas.zip": zipped("", canvas),
        "moodle.xml": render("moodle.xml"),
        "papers/all-versions.html": render("paper.html"),
        **{f"papers/version-{v.number}.html": render("paper.html", [v]) for v in versions},
    }
