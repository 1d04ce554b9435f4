"""Stands in for Google Colab: its package versions, an empty machine, and a Drive to mount."""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect

from tests.browser import chromium, jupyterlab
from tests.classes import ROOT

PYTHON = ROOT / ".venv-colab/bin/python"
# Colab's kernel has imported google.colab before any cell runs.
GOOGLE_COLAB = """
def _start():
    import os, sys, types

    def mount(place):
        if not os.path.exists(place):
            os.mkdir(place)
            os.symlink(os.environ["STAND_IN_DRIVE"], os.path.join(place, "MyDrive"))

    google, colab = types.ModuleType("google"), types.ModuleType("google.colab")
    google.colab, colab.drive = colab, types.SimpleNamespace(mount=mount)
    sys.modules.update({"google": google, "google.colab": colab})

_start()
"""


class Machine:
    """`content` takes the place of Colab's /content, where a notebook's kernel starts."""

    def __init__(self, folder, drive):
        self.content = folder / "content"
        self.content.mkdir()
        startup = folder / "ipython/profile_default/startup"
        startup.mkdir(parents=True)
        (startup / "colab.py").write_text(GOOGLE_COLAB, encoding="utf-8")
        self.variables = {
            "IPYTHONDIR": str(folder / "ipython"),
            "JUPYTER_DATA_DIR": str(folder / "data"),
            "PATH": f"{PYTHON.parent}{os.pathsep}{os.defpath}",
            "PYTHONPATH": "",
            "STAND_IN_DRIVE": str(drive),
        }

    def upload(self, notebook):
        path = self.content / "Untitled0.ipynb"
        text = json.dumps(notebook).replace("/content/", f"{self.content}/")
        path.write_text(text, encoding="utf-8")
        return path

    def run(self, notebook):
        """Returns the notebook with its outputs. Fails on the first cell that raises."""
        path = self.upload(notebook)
        execute = "from nbclient.cli import main; main()"
        done = subprocess.run(
            [PYTHON, "-c", execute, "--inplace", path],
            cwd=self.content,
            env=os.environ | self.variables,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr[-3000:]
        text = path.read_text(encoding="utf-8").replace(f"{self.content}/", "/content/")
        return nbformat.reads(text, 4)

    @contextmanager
    def in_browser(self, notebook):
        """Yields a page on which all cells have run, in ipywidgets 7's own front end."""
        notebook.cells.append(nbformat.v4.new_code_cell("print('All have', 'run.')"))
        path = self.upload(notebook)
        expect.set_options(timeout=60_000)
        with socket.create_server(("127.0.0.1", 0)) as unused:  # This server cannot choose one.
            port = unused.getsockname()[1]
        command = [PYTHON, "-m", "nbclassic"]
        with (
            jupyterlab(self.content, command, self.variables, port=port) as server,
            chromium() as page,
        ):
            page.goto(server.url(f"notebooks/{path.name}"))
            page.wait_for_function(
                "window.Jupyter?.notebook?.kernel?.info_reply?.status"
                " && Jupyter.notebook.kernel.widget_manager"
            )
            page.evaluate(
                "Jupyter.notebook.clear_all_output(); Jupyter.notebook.execute_all_cells()"
            )
            ended = page.locator(".output_stdout", has_text="All have run.")
            errors = page.locator(".output_error, .output_stderr")
            expect(ended.or_(page.locator(".output_error")).first).to_be_attached(timeout=600_000)
            assert errors.all_inner_texts() == []
            yield page
            assert errors.all_inner_texts() == []


def as_colab_saves(notebook, keeps_metadata):
    """Returns the file in format 4.0, with new ids, and each pasted picture inside its text."""
    saved = json.loads(json.dumps(notebook)) | {"nbformat_minor": 0}
    saved["metadata"] = (saved["metadata"] if keeps_metadata else {}) | {
        "colab": {"provenance": []}
    }
    for number, cell in enumerate(saved["cells"]):
        del cell["id"]
        cell["metadata"] = (cell["metadata"] if keeps_metadata else {}) | {"id": f"Xq3-{number:08}"}
        for name, picture in cell.pop("attachments", {}).items():
            address = f"data:image/png;base64,{picture['image/png']}"
            cell["source"] = cell["source"].replace(f"attachment:{name}", address)
        cell["source"] = cell["source"].splitlines(keepends=True)
    return json.dumps(saved, indent=2).encode()
