"""A student unpacks the handout, runs start.py, and works in the JupyterLab that it serves."""

import json
import socket
import sys
import uuid
import zipfile
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from jupyter_server.services.kernels.connection.base import deserialize_binary_message
from websocket import create_connection

from tests.classes import ROOT
from tests.systems.programs import lab_options, serving

ASSIGNMENTS = sorted(p.name for p in ROOT.glob("solutions/[!.]*") if p.name != "b4_pytorch")


class Lab:
    def __init__(self, folder, address, token):
        self.folder, self.address = folder, address
        self.headers = {"Authorization": f"token {token}"}

    def ask(self, method, path, /, **sent):
        body = json.dumps(sent).encode() if sent else None
        with urlopen(Request(f"{self.address}/{path}", body, self.headers, method=method)) as reply:
            return json.loads(reply.read() or "null")

    @contextmanager
    def kernel(self, notebook):
        session = self.ask("POST", "api/sessions", path=notebook, type="notebook", kernel={})
        address = f"ws{self.address[4:]}/api/kernels/{session['kernel']['id']}/channels"
        # The library's own socket has options that Wine lacks.
        with socket.create_connection(("127.0.0.1", urlsplit(address).port), 300) as plain:
            yield Kernel(create_connection(address, socket=plain, header=self.headers))
        self.ask("DELETE", f"api/sessions/{session['id']}")


class Kernel:
    def __init__(self, connection):
        self.connection = connection

    def send(self, kind, content):
        """Returns each message that the kernel publishes until it has dealt with this one."""
        header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": "s", "version": "5.3"}
        message = {"header": header, "parent_header": {}, "metadata": {}, "content": content}
        self.connection.send(json.dumps(message | {"channel": "shell"}))
        published = []
        while True:
            reply = self.connection.recv()
            reply = (
                json.loads(reply) if isinstance(reply, str) else deserialize_binary_message(reply)
            )
            if reply["parent_header"].get("msg_id") == header["msg_id"]:
                if reply["content"].get("execution_state") == "idle":
                    return published
                assert reply["msg_type"] != "error", reply["content"]["traceback"]
                published.append(reply["content"])

    def run(self, *sources):
        requests = ({"code": source, "silent": False} for source in sources)
        return [
            content for request in requests for content in self.send("execute_request", request)
        ]


def printed(published, stream):
    return "".join(content["text"] for content in published if content.get("name") == stream)


def code_of(path, without=None):
    cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
    return ["".join(c["source"]) for c in cells if without not in c["metadata"].get("tags", [])]


@pytest.fixture(scope="module")
def lab(trip, tmp_path_factory):
    """This installs the students' packages, so it needs a package index."""
    home = tmp_path_factory.mktemp("s") / "Zoë 王"
    with zipfile.ZipFile(trip / "left/on-linux.zip") as handout:
        handout.extractall(home)
    folder = home / "goodfit-course"
    with serving([sys.executable, "start.py", *lab_options()], folder) as server:
        yield Lab(folder, *server)


@pytest.fixture(scope="module")
def kernel(lab):
    """One for all the tests, as a kernel is slow to start under Wine."""
    with lab.kernel("course/start.ipynb") as started:
        yield started


def afresh_in(folder):
    return f"%reset -f\nimport os\nos.chdir({str(folder)!r})"


def test_the_start_page_is_there_and_the_kernel_has_only_the_students_side(lab, kernel):
    assert lab.ask("GET", "api/contents/course/start.ipynb")["content"]["cells"]
    source = "import goodfit, importlib.util as u; print(goodfit, u.find_spec('goodfit_teach'))"
    library = printed(kernel.run(source), "stdout")
    assert "Zoë 王" in library and library.endswith(" None\n")


def test_a_lecture_runs_and_its_widget_answers_a_slider(lab, kernel):
    sources = code_of(lab.folder / "course/01_splits.ipynb")
    published = kernel.run(afresh_in(lab.folder / "course"), *sources)
    assert not printed(published, "stderr")
    assert any("image/png" in content.get("data", {}) for content in published)

    opened = [content for content in published if "target_name" in content]
    slider = next(c for c in opened if c["data"]["state"]["_model_name"].endswith("SliderModel"))
    state = {"index": 0 if slider["data"]["state"]["index"] else 1}
    update = {"comm_id": slider["comm_id"], "data": {"method": "update", "state": state}}
    answered = {content.get("comm_id") for content in kernel.send("comm_msg", update)}
    assert answered & {c["comm_id"] for c in opened if "Image" in c["data"]["state"]["_model_name"]}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_solution_passes_every_check(lab, kernel, trip, assignment):
    sources = code_of(trip / f"left/solutions/{assignment}/{assignment}.ipynb", "experiment")
    published = kernel.run(afresh_in(lab.folder / "assignments" / assignment), *sources)
    assert not printed(published, "stderr")
    checks = sum(source.startswith("check(") for source in sources)
    assert printed(published, "stdout").count("passes the visible checks") == checks > 0


def test_an_endless_loop_is_stopped_and_the_kernel_goes_on(lab, kernel):
    kernel.run(afresh_in(lab.folder / "assignments/a2_l2"), "from goodfit import check")
    loop = "def l2_penalty(*given):\n    while True:\n        try: len(given)\n        except: pass"
    published = kernel.run(loop, "check(l2_penalty)", "print(7)")
    assert "did not finish" in printed(published, "stderr")
    assert printed(published, "stdout") == "7\n"
