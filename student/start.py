"""Opens the course in JupyterLab. The first time, it installs what that needs, in .venv/.

Run `python3 start.py`, or on Windows `py start.py`. Any arguments go to JupyterLab.
"""

# An old Python must be able to read this file, so that it can say that it is too old.
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)
WINDOWS = os.name == "nt"
FOLDER = Path(__file__).absolute().parent
ENVIRONMENT = FOLDER / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if WINDOWS else "bin/python")
START_PAGES = ["course/start.ipynb", "course/00_networks.ipynb"]  # the first that the course has

NO_ENVIRONMENT = (
    "Python could not make its environment, .venv, in this folder. On Debian or Ubuntu, run "
    "`sudo apt install python3-venv` and try again."
)
NOT_INSTALLED = (
    "The packages could not be installed, for the reason above. This step needs the internet and "
    "1 GB of disk. On Windows, if a path is too long, move this folder to C:\\. Then try again."
)


class CannotStart(Exception):
    """The message says why, and what to do."""


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        raise CannotStart(
            "The course needs Python {}.{} or newer, and this is {}.{}. Install one from "
            "https://www.python.org/downloads/, and run start.py with it in a new terminal.".format(
                *OLDEST_PYTHON, *sys.version_info[:2]
            )
        )
    if not all((FOLDER / name).exists() for name in ("goodfit", "originals.zip", "pyproject.toml")):
        raise CannotStart("Unpack the whole handout first, and run the start.py in its folder.")
    os.chdir(FOLDER)
    # Settings that are meant for another Python must not reach this one.
    for name in ("PYTHONHOME", "PYTHONPATH"):
        os.environ.pop(name, None)
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"

    packages = folder_for_packages() or new_environment()
    install(packages)
    # The path is relative, so it holds wherever the folder is moved and whatever it is called.
    (packages / "0-goodfit.pth").write_text(os.path.relpath(FOLDER, packages), encoding="ascii")
    for setting in (FOLDER / "goodfit/handout").glob("jupyter/**/*.json"):
        place = ENVIRONMENT / "etc" / setting.relative_to(FOLDER / "goodfit/handout")
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(setting, place)
    run([PYTHON, "-m", "goodfit.handout"], "The notebooks could not be laid out.")
    return open_lab(sys.argv[1:])


def folder_for_packages() -> "Path | None":
    """Returns where the environment keeps its packages, or None if it does not run."""
    ask = (
        "import os, sys, sysconfig; sys.prefix != sys.base_prefix or sys.exit(1); "
        "print(os.path.relpath(sysconfig.get_path('purelib'), sys.prefix))"
    )
    try:
        said = subprocess.check_output([PYTHON, "-c", ask], stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return None
    return ENVIRONMENT / os.fsdecode(said.strip())


def new_environment() -> Path:
    print("Setting up. This takes a few minutes, and only the first time.", flush=True)
    run([sys.executable, "-m", "venv", "--clear", ENVIRONMENT], NO_ENVIRONMENT)
    packages = folder_for_packages()
    if packages is None:
        raise CannotStart(NO_ENVIRONMENT)
    return packages


def install(packages: Path) -> None:
    """Installs what pyproject.toml asks for, unless that was done: then it needs no internet."""
    import tomllib

    project = tomllib.loads((FOLDER / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["lab"]
    record = packages / "goodfit-requirements.txt"
    if record.is_file() and record.read_text(encoding="utf-8").splitlines() == wanted:
        return
    if not (packages / "pip").is_dir():
        run([PYTHON, "-m", "ensurepip"], NO_ENVIRONMENT)
    options = ["--disable-pip-version-check", "--prefer-binary", "--no-compile"]
    run([PYTHON, "-m", "pip", "install", *options, *wanted], NOT_INSTALLED)
    record.write_text("\n".join(wanted), encoding="utf-8")


def run(command: "list[Path | str]", failure: str) -> None:
    if subprocess.call(command) != 0:
        raise CannotStart(failure)


def open_lab(arguments: "list[str]") -> int:
    pages = [page for page in START_PAGES if Path(page).is_file()]
    if pages and not any("default_url" in given for given in arguments):
        arguments = [*arguments, f"--LabApp.default_url=/lab/tree/{pages[0]}"]
    command = [str(PYTHON), "-m", "jupyterlab", *arguments]
    print("Opening JupyterLab. Keep this window open, and press Ctrl+C twice to stop.", flush=True)
    if not WINDOWS:
        os.execv(PYTHON, command)
    with subprocess.Popen(command) as server:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The server answers Ctrl+C itself.
        return server.wait()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit("Stopped. Run start.py again to carry on.")
    except (CannotStart, OSError) as error:
        print(error, file=sys.stderr)
        if WINDOWS and sys.stdin.isatty():  # A window from a double click would close at once.
            input("Press Enter to close.")
        sys.exit(1)
