"""Formgrader shows what users wrote as text, and needs no network."""

import json
from urllib.parse import quote

import pytest
from nbgrader.apps.api import NbGraderAPI
from playwright.sync_api import expect
from sqlalchemy import text

from goodfit_teach.authoring.build import build
from goodfit_teach.grading.run import grade
from goodfit_teach.nbgrader_ext.formgrader.api import CourseAPI
from goodfit_teach.store.schema import JOINED
from tests.classes import cell, code, solved, submit
from tests.cycle.commands import goodfit_lab, press, run

pytestmark = pytest.mark.sweep


def markup(label):
    """Fit for a file name too. If it is ever parsed as HTML, the page has an element `.parsed`."""
    return f"<img class=parsed src={label} onerror=document.title='ran'>"


STUDENT = f"""o'x";{markup("id")}"""
HINT = "<details><summary>Hint</summary>\n\nThink of $p^2$.\n\n</details>"


def add_hint(course):
    path = course.source("toy") / "toy.ipynb"
    master = json.loads(path.read_bytes())
    master["cells"][0]["source"] = HINT
    path.write_text(json.dumps(master), encoding="utf-8")
    build(course, "toy")


def notebook_full_of_markup(course):
    raises = f"def scale(W, factor):\n    raise ValueError({markup('raised')!r})"
    answer = rf"{markup('answer')} $\frac{{a}}{{b}} < 1$ `x<y` [go](javascript:alert(1))"
    notebook = solved(course, "toy", scale=raises, why=answer)
    cell(notebook, "why")["metadata"]["nbgrader"]["locked"] = True
    shown = {"text/html": markup("html"), "application/javascript": "document.title='ran'"}
    own = code(f"print({markup('printed')!r})")
    own["outputs"] = [{"output_type": "display_data", "data": shown, "metadata": {}}]
    notebook["cells"] += [own, {"cell_type": "raw", "metadata": {}, "source": markup("raw")}]
    return notebook


def test_every_page_keeps_text_as_text_and_stays_on_this_machine(course):
    add_hint(course)
    submit(course, STUDENT, "toy", notebook_full_of_markup(course))
    submit(course, "truncated", "toy", b"{", f"{markup('file')}.ipynb")
    with course.gradebook() as gradebook:
        gradebook.add_student(STUDENT, first_name=markup("first"), last_name=markup("last"))
    grade(course, "toy")
    with course.gradebook() as gradebook:
        marked, unreadable = (
            gradebook.find_submission_notebook("toy", "toy", s).id for s in (STUDENT, "truncated")
        )
    showing = {
        "manage_students": ["id", "first", "last"],
        f"manage_students/{quote(STUDENT)}": ["id"],
        f"manage_students/{quote(STUDENT)}/toy": ["id"],
        "gradebook/toy/toy": ["first", "last"],
        f"submissions/{unreadable}/": ["file"],
        "manage_submissions/toy": ["id", "first", "last"],
        f"submissions/{marked}/": ["first", "last", "answer", "raised", "printed", "raw"],
    }
    with goodfit_lab(course.root) as (lab, page):
        outside, errors = [], []
        page.route(
            lambda url: not url.startswith(lab.root), lambda r: (outside.append(r), r.abort())
        )
        page.on("pageerror", lambda error: errors.append(error))
        for path, labels in showing.items():
            page.goto(lab.url(f"formgrader/{path}"))
            page.locator("#main-table a, .nbgrader_cell").first.wait_for(state="attached")
            for label in labels:
                expect(page.locator("body")).to_contain_text(markup(label))
            assert (page.locator(".parsed").count(), page.title() == "ran") == (0, False)

        answer = page.locator(".nbgrader_cell", has=page.locator("#why"))
        expect(answer.locator("math mfrac")).to_be_visible()
        expect(answer.locator("code")).to_have_text("x<y")
        assert answer.locator("a").count() == 0
        page.locator("summary", has_text="Hint").click()
        expect(page.locator("details math")).to_be_visible()

        page.goto(lab.url("formgrader/manage_submissions/toy"))
        assert markup("id") in press(page, markup("id"), "generate-feedback")
        page.route("**/autograde", lambda route: route.abort())
        page.locator("tr", has_text=markup("id")).locator(".autograde a").click()
        expect(page.locator("#error-modal")).to_contain_text(markup("id"))
        assert (page.locator(".parsed").count(), outside, errors) == (0, [], [])


def test_the_quick_queries_agree_with_nbgraders_and_use_indexes(course):
    for student in "abcd":
        submit(course, student, "toy", solved(course, "toy"))
    grade(course, "toy")
    (course.autograded("c", "toy") / "toy.ipynb").unlink()
    quick, stock = CourseAPI(config=course.config), NbGraderAPI(config=course.config)
    assert len(quick.get_notebook_submissions("toy", "toy")) == 3
    assert quick.get_notebook_submissions("toy", "toy") == stock.get_notebook_submissions(
        "toy", "toy"
    )
    with course.gradebook() as gradebook:
        gradebook.update_or_create_student("a", first_name="Ada", last_name="Sample")
    for student in ("a", "c", "nobody"):
        assert quick.get_student_submissions(student) == stock.get_student_submissions(student)
    with course.gradebook() as gradebook:
        notebooks = gradebook.notebook_submissions("toy", "toy")
        existing = stock._filter_existing_notebooks("toy", notebooks)
        assert quick._filter_existing_notebooks("toy", notebooks) == existing
        for table, column in JOINED.items():
            query = f"EXPLAIN QUERY PLAN SELECT * FROM {table} WHERE {column} = 'x'"
            assert "USING INDEX" in gradebook.db.execute(text(query)).one().detail


def test_a_long_table_comes_in_pages_that_search_and_editing_reach(course, tmp_path):
    (tmp_path / "class.csv").write_text("id\n" + "".join(f"s{n:03}\n" for n in range(320)))
    run(course.root, "goodfit", "roster", tmp_path / "class.csv")
    with goodfit_lab(course.root) as (lab, page):
        page.goto(lab.url("formgrader/manage_students"))
        rows = page.locator("#main-table tr")
        expect(rows).to_have_count(300)
        page.get_by_role("link", name="Next").click()
        expect(rows).to_have_count(20)
        page.get_by_role("link", name="Previous").click()
        page.get_by_role("searchbox").fill("s319")
        expect(rows).to_have_count(1)
        rows.locator(".edit a").click()
        page.locator(".modal.in .modal-first-name").fill("Ada")
        page.locator(".modal.in").get_by_role("button", name="Save").click()
        expect(rows).to_contain_text("Ada")
