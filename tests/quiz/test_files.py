"""Every kind of question in the bank, read back from the papers, the key and the LMS files."""

import io
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest
from PIL import Image

from goodfit.questions import bank
from goodfit_teach.quiz.exam import Exam
from goodfit_teach.store.course import Course
from tests.quiz.reading import canvas, canvas_parts, explained, grid, moodle, page, paper, soup

TEX = re.compile(r"\\\(.*?\\\)|\$\$.*?\$\$", re.DOTALL)
# What Canvas's sanitizer lets through, of the elements that Markdown can make.
KEPT_BY_CANVAS = {"div", "p", "br", "em", "strong", "code", "pre", "ul", "ol", "li", "blockquote"}
KEPT_BY_CANVAS |= {"img", "table", "thead", "tbody", "tr", "th", "td"}


@cache
def words(html):
    """A text without its formulas, which paper and an LMS write differently."""
    parsed = soup(html)
    for formula in parsed.find_all("math"):
        formula.extract()
    return "".join(TEX.sub("", parsed.text).split())


def gist(asked):
    texts = [asked.prompt, *asked.options, *asked.whys, asked.reread]
    return (*map(words, texts), asked.right, asked.picture)


def test_the_key_fits_each_paper(whole_bank):
    for version, (code, letters) in grid(whole_bank).items():
        key = explained(whole_bank, version)
        assert letters == "".join("ABCD"[asked.right] for asked in key)
        shown = [(q.prompt, q.options, q.picture) for q in paper(whole_bank, version)]
        assert shown == [(q.prompt, q.options, q.picture) for q in key]
        labels = page(whole_bank / f"papers/version-{version}.html").select("h3 small")
        assert {label.text for label in labels} == {f"Version {version} · {code}"}


def test_the_key_marks_the_option_that_the_generator_holds_right(quiz, root):
    quiz("midterm", "--lectures", "0", "--versions", "3")
    generators = [generator for generator in bank.generators() if generator.number == 0]
    exam = Exam("midterm", [0], len(generators), Course.open(root).seed)
    for version, (_, letters) in grid(root / "midterm").items():
        questions = paper(root / "midterm", version)
        marked = [
            words(q.options["ABCD".index(a)]) for q, a in zip(questions, letters, strict=True)
        ]
        streams = [int(exam.keyed("draw", version, g.name), 16) for g in generators]
        drawn = [g.draw(np.random.default_rng(s)) for g, s in zip(generators, streams, strict=True)]
        assert sorted(marked) == sorted(d.question.right.text for d in drawn)


def test_versions_ask_the_same_kinds_with_other_numbers_in_another_order(whole_bank):
    first, second = explained(whole_bank, 1), explained(whole_bank, 2)
    assert len(first) == len(bank.generators())
    assert Counter(q.reread for q in first) == Counter(q.reread for q in second)
    assert [q.reread for q in first] != [q.reread for q in second]
    repeated = {(q.prompt, q.picture) for q in first} & {(q.prompt, q.picture) for q in second}
    assert len(repeated) < len(first) / 4


def test_a_paper_holds_nothing_but_its_questions(whole_bank):
    sheet = page(whole_bank / "papers/all-versions.html")
    assert len(sheet.select("article")) == len(grid(whole_bank))
    assert sheet.h1.contents[0].strip() == whole_bank.name
    for section in sheet.select("section"):
        assert [child.name for child in section.find_all(recursive=False)] in (
            ["h3", "div", "ol"],
            ["h3", "div", "img", "ol"],
        )
        frames = [
            re.sub("<div>.*</div>", "", str(li), flags=re.S) for li in section.select("li:has(>b)")
        ]
        assert frames == [f"<li><b>{letter}</b></li>" for letter in "ABCD"]
    text = words(str(sheet.body))
    for asked in explained(whole_bank, 1):
        assert words(asked.reread) not in text and words(asked.whys[asked.right]) not in text
        if asked.picture:
            image = Image.open(io.BytesIO(asked.picture))
            assert (image.info, image.text) == ({}, {})
    assert not sheet.select("script, link, a, [src]:not([src^='data:'])")


@pytest.mark.parametrize("read", [canvas, moodle])
def test_an_lms_has_a_group_for_each_kind_with_the_keys_answers(whole_bank, read):
    groups = list(read(whole_bank).values())
    assert [len(group) for group in groups] == [len(grid(whole_bank))] * len(bank.generators())
    assert all(len({asked.reread for asked in group}) == 1 for group in groups)
    for version in grid(whole_bank):
        in_key = Counter(map(gist, explained(whole_bank, version)))
        assert Counter(gist(group[version - 1]) for group in groups) == in_key


def test_canvas_strips_nothing_and_keeps_the_answers_back(whole_bank):
    assessment, settings, _ = canvas_parts(whole_bank)
    html = soup("".join(text.text for text in assessment.iterfind(".//{*}mattext")))
    assert {tag.name for tag in html.find_all()} <= KEPT_BY_CANVAS
    assert all(image["alt"] for image in html.select("img"))
    assert assessment.get("title") == settings.findtext("{*}title") == whole_bank.name
    assert settings.findtext("{*}hide_results") == "always"
    assert settings.findtext("{*}available") == "false"
    for name in ("item", "response_label"):
        idents = [element.get("ident") for element in assessment.iterfind(f".//{{*}}{name}")]
        assert len(set(idents)) == len(idents)


def test_moodles_categories_are_all_directly_under_the_exams(whole_bank):
    (parent,) = {tuple(re.split("(?<!/)/(?!/)", path)[:-1]) for path in moodle(whole_bank)}
    assert parent == ("$course$", "top", f"{whole_bank.name} ({grid(whole_bank)[1][0]})")


def test_no_option_names_a_thing_by_the_letter_of_another_option(whole_bank):
    """A student who picks "(A) Model D" might write either letter in the box."""
    for asked in paper(whole_bank, 1):
        texts = [soup(option).text.strip() for option in asked.options]
        assert [text for text in texts if re.fullmatch(r"(\w+ )?[A-D]\.?", text)] == []
