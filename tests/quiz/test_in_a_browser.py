"""Every kind of question in the bank, printed by Chromium and typeset by MathJax."""

import io
import re
from importlib import metadata

import pytest
from pypdf import PdfReader

from goodfit.questions import bank
from tests.browser import chromium
from tests.quiz.reading import canvas, grid, moodle, page

MATHJAX = metadata.distribution("sphinx-mathjax-offline").locate_file(
    "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
)
# Only the TeX that every LMS loads, and an unknown command is an error.
SETTINGS = """MathJax = {
  tex: { packages: ["base", "ams", "boldsymbol"] }, startup: { typeset: false },
  options: { enableMenu: false, enableAssistiveMml: false },
}"""
FAULTY = """formulas => formulas.filter(tex => MathJax.tex2mml(tex).includes("<merror"))"""
TEX = re.compile(r"\\\((.*?)\\\)|\$\$(.*?)\$\$", re.DOTALL)
OVERFLOWING = """() => [...document.querySelectorAll("section")]
  .filter(section => [section, ...section.querySelectorAll("li, table")]
    .some(box => box.scrollWidth > box.clientWidth + 2))
  .map(section => section.innerText)"""


@pytest.fixture(scope="module")
def tab():
    with chromium() as tab:
        tab.context.set_offline(True)
        yield tab


@pytest.mark.parametrize("size", ["Letter", pytest.param("A4", marks=pytest.mark.sweep)])
def test_each_printed_page_has_its_version_and_whole_questions(whole_bank, tab, size):
    tab.goto((whole_bank / "papers/version-2.html").as_uri())
    tab.emulate_media(media="print")
    assert tab.evaluate(OVERFLOWING) == []
    pages = [page.extract_text() for page in PdfReader(io.BytesIO(tab.pdf(format=size))).pages]
    assert "Name" in pages[0]
    label = re.compile(rf"Version\s+2\s+·\s+{grid(whole_bank)[2][0]}")
    asked = [label.split(text)[1:] for text in pages]
    assert sum(map(len, asked)) == len(bank.generators())
    for questions in asked:
        assert questions
        for text in questions:
            assert re.search(r"^A.*B.*C.*D", text, re.DOTALL | re.MULTILINE), text


def test_every_formula_is_typeset_on_paper(whole_bank):
    key = page(whole_bank / "key.html").body
    assert key.math
    # A formula that fails is set as code, which an LMS's text then lacks.
    asked = [asked for group in moodle(whole_bank).values() for asked in group]
    in_lms = "".join(text for q in asked for text in (q.prompt, *q.options, *q.whys, q.reread))
    assert len(key.select("section code")) == in_lms.count("<code")
    prose = [text for text in key.strings if text.parent.name != "code"]
    assert [text for text in prose if "\\" in text or "$" in text] == []


@pytest.mark.parametrize("read", [canvas, moodle])
def test_every_formula_is_typeset_in_an_lms(whole_bank, tab, read):
    asked = [asked for group in read(whole_bank).values() for asked in group]
    tab.goto("about:blank")
    tab.set_content("".join(text for q in asked for text in (q.prompt, *q.options, *q.whys)))
    tab.evaluate("document.querySelectorAll('code').forEach(code => code.remove())")
    text = tab.text_content("body")
    assert re.findall(r".{0,30}[$\\].{0,30}", TEX.sub("", text)) == []
    formulas = sorted({inline or displayed for inline, displayed in TEX.findall(text)})
    tab.add_script_tag(content=SETTINGS)
    tab.add_script_tag(path=MATHJAX)
    tab.wait_for_function("MathJax.tex2mml !== undefined")
    assert formulas and tab.evaluate(FAULTY, [*formulas, r"\unknown"]) == [r"\unknown"]
