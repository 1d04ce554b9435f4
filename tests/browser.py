"""A real JupyterLab on loopback, and a real Chromium to drive it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    # Every cell is in the page, whether scrolled to or not.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


@contextmanager
def chromium(width=1300, height=1000):
    """Yield a page. Without Chromium, skip, or fail if GOODFIT_REQUIRE_BROWSER=1."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        required = os.environ.get("GOODFIT_REQUIRE_BROWSER") == "1"
        (pytest.fail if required else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)
        try:
            page = browser.new_context(viewport={"width": width, "height": height}).new_page()
            page.set_default_timeout(90_000)
            yield page
        finally:
            browser.close()


@dataclass
class Lab:
    root: str
    token: str

    def url(self, path="lab"):
        return f"{self.root}{path}{'&' if '?' in path else '?'}token={self.token}"


@contextmanager
def jupyterlab(folder, command=(sys.executable, "-m", "jupyterlab"), env=None, patience=90, port=0):
    """Yield a Lab serving `folder`, apart from the user's own Jupyter settings and data."""
    with tempfile.TemporaryDirectory() as scratch:
        home, token = Path(scratch), secrets.token_hex()
        for plugin, values in SETTINGS.items():
            file = (
                home
                / "config/lab/user-settings"
                / f"{plugin.replace(':', '/')}.jupyterlab-settings"
            )
            file.parent.mkdir(parents=True)
            file.write_text(json.dumps(values), encoding="utf-8")
        environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_DATA_DIR": str(home / "data"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "JUPYTER_TOKEN": token,
        }
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
        options += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
        log = home / "log"
        with log.open("wb") as output:
            server = subprocess.Popen(
                [*command, *options],
                cwd=folder,
                env=environment | (env or {}),
                stdout=output,
                stderr=output,
            )
        try:
            deadline = time.monotonic() + patience
            # The server writes its -open.html page just after the file that gives its address.
            while not any(home.glob("runtime/jpserver-*-open.html")):
                if server.poll() is not None or time.monotonic() > deadline:
                    pytest.fail(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")
                time.sleep(0.1)
            (info,) = home.glob("runtime/jpserver-*.json")
            yield Lab(json.loads(info.read_text(encoding="utf-8"))["url"], token)
        finally:
            server.terminate()
            try:
                server.wait(20)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


def run_command(page, name):
    """Run a JupyterLab command, such as "docmanager:save", and wait for its end."""
    page.evaluate("async name => { await window.jupyterapp.commands.execute(name) }", name)


def open_notebook(page, lab, path):
    """Open a notebook by its path in the served folder, and wait until its kernel is idle."""
    page.goto(lab.url(f"lab/tree/{path}?reset"))
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def run_all(page):
    run_command(page, "notebook:run-all-cells")
