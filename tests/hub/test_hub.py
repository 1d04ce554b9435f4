"""One assignment through a real JupyterHub, and then what a student can reach."""

import json

import nbformat
import psutil
import pytest
from playwright.sync_api import expect

from hub.environment import CHECKOUT
from tests.hub.visitor import PATIENCE, KernelError, Visitor
from tests.marking.marked_class import press, saved

ID = "a3_dropout"
NOTEBOOK = f"work/{ID}/{ID}.ipynb"
# Put in front of an answer, this costs its marks if the grader, who may read all this, lets it.
SNOOPING = """
for attempt in [
    lambda: open({pgpass!r}),
    lambda: open({installed!r}),
    lambda: __import__("os").listdir({inbound!r}),
]:
    try:
        attempt()
    except OSError:
        continue
    raise RuntimeError("The submission reached a secret.")
"""


def snooping(hub, solution):
    notebook = nbformat.reads(solution, 4)
    cell = next(cell for cell in notebook.cells if "def dropout_backward" in cell.source)
    (starter,) = hub.folder.glob("env/lib/*/site-packages/goodfit_teach/starter")
    places = {
        "pgpass": str(hub.course.with_name(".pgpass")),
        "installed": str(starter / f"source/{ID}/hidden_checks.py"),
        "inbound": str(hub.folder / "exchange/goodfit/inbound"),
    }
    cell.source = SNOOPING.format(**places) + cell.source
    return nbformat.writes(notebook)


@pytest.fixture(scope="module")
def taught(hub):
    """Both hand in the worked solution. The second adds another, in the first's name."""
    teacher, first, second = hub.teacher, hub.first, hub.second
    solution = (hub.course / f"solutions/{ID}/{ID}.ipynb").read_text(encoding="utf-8")
    expect(teacher.nbgrader_menu()).to_contain_text("Formgrader")
    teacher.press_in_formgrader("manage_assignments", ID, "release")

    for student in (first, second):
        student.nbgrader_menu().get_by_text("Assignment List").click()
        student.press("Fetch", "released")
        student.save(NOTEBOOK, solution)
        student.press("Submit", "fetched")
    forged = f"{hub.folder}/exchange/goodfit/inbound/{first.name}+{ID}+2020-01-01 00:00:00 UTC"
    second.run(f"!mkdir '{forged}'")
    second.run(f"open('{forged}/{ID}.ipynb', 'w').write({snooping(hub, solution)!r})")

    collected = teacher.press_in_formgrader("manage_assignments", ID, "collect")
    teacher.press_in_formgrader(f"manage_submissions/{ID}", first.name, "autograde")
    printed = teacher.run(f"!goodfit grade {ID} && goodfit feedback {ID} && echo finished")
    assert printed.endswith("finished"), printed
    for student in (first, second):
        student.press("Fetch Feedback", "submitted")
    return collected


def test_both_earn_every_automatic_mark_and_it_is_kept_in_postgresql(hub, taught):
    rows = hub.teacher.request("GET", f"formgrader/api/submissions/{ID}").json()
    assert sorted(row["student"] for row in rows) == [hub.first.name, hub.second.name]
    assert all(row["code_score"] == row["max_code_score"] > 0 for row in rows), rows
    count = hub.teacher.run(f"{connect(hub)}.execute('SELECT count(*) FROM student').fetchone())")
    assert count == "(2,)"
    assert not (hub.course / "gradebook.db").exists()


def connect(hub, user="instructor"):
    address = f"host={hub.folder}/postgres dbname=gradebook user={user}"
    return f"import psycopg; print(psycopg.connect({address!r})"


def test_each_student_gets_their_own_feedback(hub, taught):
    for student in (hub.first, hub.second):
        expect(student.page.get_by_text("(view feedback)")).to_have_count(1)
        (page,) = hub.folder.glob(f"home/{student.name}/work/{ID}/feedback/*/{ID}.html")
        written = hub.course / "feedback" / student.name / ID / page.name
        assert page.read_bytes() == written.read_bytes()


def test_a_mark_is_kept_with_the_markers_login_and_outlasts_a_drop(hub, taught):
    teacher, student = hub.teacher, hub.first.name

    def get(path):
        return teacher.request("GET", f"formgrader/api/{path}").json()

    (notebook,) = get(f"student_notebook_submissions/{student}/{ID}")
    box = next(g for g in get(f"grades?submission_id={notebook['id']}") if g["needs_manual_grade"])
    sent = box | {"manual_score": 1.5}
    assert teacher.request("PUT", f"formgrader/api/grade/{box['id']}", data=sent).ok
    teacher.run(f"!nbgrader db student remove {student} --force")
    assert [row["student"] for row in get(f"submissions/{ID}")] == [hub.second.name]
    teacher.run(f"!nbgrader db student add {student}")
    assert get(f"submission/{ID}/{student}")["score"] == notebook["score"] + 1.5
    history = teacher.run(f"!goodfit review {ID} {student} --history")
    assert f"by {teacher.name} on" in history and "(counts)" in history


def test_the_marking_page_saves_a_mark_behind_the_hub(hub, taught):
    teacher = hub.teacher

    def written_marks():
        rows = teacher.request("GET", f"formgrader/api/submissions/{ID}").json()
        return sum(row["written_score"] for row in rows)

    before, address = written_marks(), teacher.run(f"!goodfit mark {ID}").split()[-1]
    page = teacher.page
    page.goto(teacher.url(address.removeprefix(f"/user/{teacher.name}/")))
    expect(page.locator("main")).to_have_attribute("aria-busy", "false", timeout=PATIENCE)
    press(page, "f")
    saved(page)
    assert written_marks() > before


def test_a_student_can_validate(hub, taught):
    page = hub.first.page
    page.locator("#fetched_assignments_list .assignment-notebooks-link").click()
    page.locator("#fetched_assignments_list").get_by_role("button", name="Validate").click()
    expect(page.locator("#validation-message")).to_contain_text("Success", timeout=PATIENCE)
    page.get_by_role("button", name="Ok").click()


@pytest.mark.parametrize("role", ["teacher", "second"])
def test_validate_runs_a_notebook_without_a_port(hub, role):
    user = getattr(hub, role)
    source = """
import ipykernel, pathlib
pathlib.Path("transport").write_text(ipykernel.get_connection_info(unpack=True)["transport"])
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    user.save("validated.ipynb", nbformat.writes(notebook))
    answer = user.request("POST", "assignments/validate", form={"path": "validated.ipynb"})
    assert answer.json()["success"], answer.text()
    assert user.request("GET", "files/transport").text() == "ipc"


def test_a_student_cannot_submit_as_another(hub, taught):
    assert "You cannot submit for" in hub.second.run(f"!nbgrader submit {ID} --student somebody")
    assert f"was put there by {hub.second.name}" in taught
    assert "was last changed at" in taught
    for student, snooped in [(hub.first, False), (hub.second, True)]:
        notebook = hub.course / "submitted" / student.name / ID / f"{ID}.ipynb"
        assert ("reached a secret" in notebook.read_text(encoding="utf-8")) == snooped


def test_a_student_has_no_formgrader_and_cannot_open_anothers_server(hub):
    student = hub.second
    menu = student.nbgrader_menu()
    expect(menu).to_contain_text("Assignment List")
    expect(menu).not_to_contain_text("Formgrader")
    student.page.keyboard.press("Escape")
    assert student.request("GET", "formgrader/api/assignments").status == 404
    window = Visitor(hub.second.page.context.browser.new_page(), **identity(student))
    window.log_in()
    window.page.wait_for_url("**/lab**")
    for url in (hub.teacher.url("formgrader"), hub.first.url("lab"), f"{student.hub}hub/admin"):
        assert window.page.goto(url).status == 403, url
    window.page.close()


def identity(visitor):
    return {"hub": visitor.hub, "name": visitor.name, "password": visitor.password}


def test_a_wrong_password_is_refused(hub):
    stranger = Visitor(hub.teacher.page.context.browser.new_page(), **identity(hub.teacher))
    stranger.log_in(hub.first.password)
    expect(stranger.page.get_by_text("Invalid username or password")).to_be_visible(
        timeout=PATIENCE
    )
    stranger.page.close()


def test_a_student_can_read_no_answer_and_nothing_of_a_classmates(hub, taught):
    exchange = hub.folder / "exchange/goodfit"
    (starter,) = hub.folder.glob("env/lib/*/site-packages/goodfit_teach/starter")
    (submission,) = (p for p in exchange.glob("inbound/*") if p.owner() == hub.first.name)
    closed = [
        *(place / f"source/{ID}/hidden_checks.py" for place in (hub.course, starter, CHECKOUT)),
        *(place / f"solutions/{ID}/{ID}.ipynb" for place in (hub.course, starter, CHECKOUT)),
        *(exchange / name for name in ("inbound", "keys", "feedback")),
        submission / f"{ID}.ipynb",  # Even given its random name.
        hub.course / "submitted",
        hub.course / "feedback",
        hub.course.with_name(".pgpass"),
        hub.folder / "home" / hub.first.name,
        hub.folder / "private/jupyterhub.sqlite",
    ]
    control = exchange / f"outbound/{ID}/{ID}.ipynb"
    assert all(path.exists() for path in closed)
    paths = [str(path) for path in (*closed, control)]
    code = f"import json, os; print(json.dumps([p for p in {paths} if os.access(p, os.R_OK)]))"
    assert json.loads(hub.second.run(code)) == [str(control)]

    # A box is hidden by its name alone, so that name must be nowhere that a classmate can read.
    (key,) = (p.name for p in exchange.glob("keys/*") if p.owner() == hub.first.name)
    assert any(exchange.glob(f"feedback/{key}/{ID}+*/{ID}.html"))
    visible = hub.second.run(f"!find {exchange} ~ 2>/dev/null; grep -rs {key} {exchange} ~/work")
    assert str(control) in visible
    assert key not in visible


def test_a_student_can_change_nothing_of_anothers_in_the_exchange(hub, taught):
    exchange = hub.folder / "exchange/goodfit"
    (submission,) = (p for p in exchange.glob("inbound/*") if p.owner() == hub.first.name)
    for path in (exchange, exchange / "outbound" / ID, submission):
        with pytest.raises(KernelError, match="PermissionError"):
            hub.second.run(f"import os; os.rename({str(path)!r}, {f'{path}-moved'!r})")


def test_a_student_cannot_open_the_gradebook(hub, taught):
    for user, cause in [("instructor", "no password supplied"), (hub.second.name, "no pg_hba")]:
        with pytest.raises(KernelError, match=cause):
            hub.second.run(f"{connect(hub, user)})")


def test_only_loopback_is_served_and_no_kernel_has_a_port(hub, taught):
    ours = [
        p for p in psutil.process_iter(["cmdline"]) if str(hub.folder) in str(p.info["cmdline"])
    ]
    ports = {
        process: [c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"]
        for process in ours
    }
    kernels = [process for process in ours if "ipykernel_launcher" in process.info["cmdline"]]
    assert {address for addresses in ports.values() for address in addresses} == {"127.0.0.1"}
    # ipykernel keeps one port of its own, for output from forked children. It has five without ipc.
    assert kernels and all(len(ports[kernel]) <= 1 for kernel in kernels)
