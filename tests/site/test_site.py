"""The site, built as `make site` builds it and read from file:// in real Chromium."""

import io
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urldefrag

import pytest
from PIL import Image
from playwright.sync_api import expect

from goodfit.widgets.shared.output import ADVICE
from tests.browser import chromium

pytestmark = pytest.mark.sweep

ROOT = Path(__file__).parents[2]
SECRET = "zebrawombat"
PROBE = """# Probe

[master](../source/a/a.ipynb), [checks](../source/a/hidden_checks.py), [folder](../solutions/),
[answers](../solutions/a/notes.md) and [a section](../course/01_splits.ipynb#Leakage).

$$a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t = 1$$

$$a = 1$$
"""
SURVEY = """async () => {
    await window.MathJax?.startup.promise;
    const all = selector => [...document.querySelectorAll(selector)];
    return {
        links: all("a[href]").map(a => a.href),
        ids: all("[id]").map(element => element.id),
        pictures: all(".cell_output img").filter(img => img.naturalWidth && img.alt).length,
        controls: all("article :is(input, select, button, script)").length,
        untypeset: all(".math:not(:has(mjx-container)), mjx-merror").map(m => m.textContent),
        unknown: all("mtext[mathcolor=red]").map(macro => macro.textContent),
        overflow: document.documentElement.scrollWidth - innerWidth,
    };
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Built from a copy with secrets planted in it, and a page that links to them."""
    top = tmp_path_factory.mktemp("site")
    for folder in ("course", "docs", "site"):
        shutil.copytree(ROOT / folder, top / folder)
    for secret in ("source/a/a.ipynb", "source/a/hidden_checks.py", "solutions/a/notes.md"):
        (top / secret).parent.mkdir(parents=True, exist_ok=True)
        (top / secret).write_text(f"# {SECRET}", encoding="utf-8")
    (top / "docs/probe.md").write_text(PROBE, encoding="utf-8")
    for entry in ROOT.iterdir():  # the manual may link to anything in the checkout
        if not (top / entry.name).exists() and entry.name != "build":
            (top / entry.name).symlink_to(entry)
    command = [sys.executable, "-m", "sphinx", "-q", "-d", "build/doctrees", "-c", "site"]
    subprocess.run([*command, "-w", "build/warnings.txt", ".", "build/site"], cwd=top, check=True)
    return top / "build/site"


@pytest.fixture(scope="module")
def phone(site):
    """A page of a phone's width. Nothing done with it may leave the site's folder or fail."""
    with chromium(375, 700) as page:
        troubles = []
        page.route(re.compile("^https?:"), lambda route: route.abort())
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("requestfailed", lambda r: "ABORTED" in r.failure or troubles.append(r.url))
        page.on(
            "request",
            lambda r: r.url.startswith((site.as_uri(), "data:")) or troubles.append(r.url),
        )
        yield page, troubles


def figures(lecture):
    cells = json.loads(lecture.read_bytes())["cells"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    return sum("image/png" in output.get("data", {}) for output in outputs)


def test_sphinx_finds_no_broken_link_or_other_fault(site):
    assert site.with_name("warnings.txt").read_text(encoding="utf-8") == ""


def test_every_page_is_whole_offline_and_fits_a_phone(site, phone):
    page, troubles = phone
    lectures = {f"course/{path.stem}.html": path for path in ROOT.glob("course/*.ipynb")}
    manual = [f"docs/{path.stem}.html" for path in ROOT.glob("docs/*.md")]
    places, links = {(site / "index.html").as_uri()}, set()
    for name in ["site/home.html", "docs/probe.html", *lectures, *manual]:
        page.goto(url := (site / name).as_uri())
        found = page.evaluate(SURVEY)
        assert (found["controls"], found["untypeset"], found["unknown"]) == (0, [], []), name
        assert found["overflow"] <= 0, name
        if name in lectures:
            assert found["pictures"] == figures(lectures[name]), name
            assert found["pictures"] or name == "course/start.html", name
            text = page.inner_text("article")
            assert ADVICE not in text, name
            assert "Press New question" not in text and "Practice(" not in text, name
            assert "endless practice" in text or name == "course/start.html", name
        places |= {url, f"{url}#", *(f"{url}#{id}" for id in found["ids"])}
        links |= {link for link in found["links"] if link.startswith("file:")}
    assert links - places == set()
    assert {urldefrag(place).url for place in places} - links <= {(site / "index.html").as_uri()}
    assert troubles == []


def test_a_reader_navigates_unfolds_an_answer_and_searches(site, phone):
    page, troubles = phone
    page.goto((site / "index.html").as_uri())
    page.locator("article a[href*='05_penalties']").click()
    answer = page.locator("details mjx-container").first
    expect(answer).to_be_attached(timeout=30_000)
    expect(answer).to_be_hidden()
    page.locator("details:has(mjx-container) summary").first.click()
    expect(answer).to_be_visible()

    page.locator(".mobile-header .nav-overlay-icon").click()
    page.locator(".sidebar-search").fill("inverted")
    page.keyboard.press("Enter")
    expect(page.locator("ul.search a[href*='06_dropout']").first).to_be_visible(timeout=30_000)

    page.goto((site / "docs/probe.html").as_uri())
    page.get_by_role("link", name="a section").click()
    expect(page.locator(":target")).to_contain_text("Leakage")
    assert troubles == []


@pytest.mark.parametrize(
    ("words", "lecture"),
    [("dropout", "06_dropout"), ("Early Stopping", "11_early"), ("initialization", "09_init")],
)
def test_a_search_puts_the_lecture_on_that_topic_first(site, phone, words, lecture):
    page, _ = phone
    page.goto(f"{(site / 'search.html').as_uri()}?q={words}")
    first = page.locator("ul.search a").first
    expect(first).to_have_attribute("href", re.compile(f"{lecture}[^#]*$"), timeout=30_000)


def test_the_start_page_comes_first_and_then_the_two_parts(site, phone):
    page, _ = phone
    page.goto((site / "site/home.html").as_uri())
    groups = page.locator(".sidebar-tree > ul").evaluate_all(
        "lists => lists.map(list => [...list.querySelectorAll('a')].map(a => a.href))"
    )
    names = sorted(path.stem for path in ROOT.glob("course/[0-9]*.ipynb"))
    found = [[Path(link).stem for link in group] for group in groups[:3]]
    assert found == [["start"], names[:15], names[15:]]


def test_an_equation_is_shaded_on_the_side_where_more_of_it_lies(site, phone):
    page, _ = phone
    page.goto((site / "docs/probe.html").as_uri())
    page.evaluate(SURVEY)
    wide, narrow = page.locator(".math-wrapper").all()

    def shaded_sides(equation):
        picture = Image.open(io.BytesIO(equation.screenshot())).convert("L")
        return [picture.getpixel((x, 5)) < 220 for x in (2, picture.width - 3)]

    assert shaded_sides(narrow) == [False, False]
    assert shaded_sides(wide) == [False, True]
    wide.evaluate("box => box.scrollLeft = box.scrollWidth")
    assert shaded_sides(wide) == [True, False]


def test_nothing_hidden_is_published_even_when_the_manual_links_to_it(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
    folders = {path.relative_to(site).parts[0] for path in files if path.parent != site}
    assert folders <= {"course", "docs", "site", "_images", "_static"}
