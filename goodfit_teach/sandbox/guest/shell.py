"""Runs notebook cells as a kernel would, without being one."""

import ast
import asyncio
import base64
import builtins
import inspect
import io
import linecache
import os
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from goodfit.checks.observe import Printed, fault_of
from goodfit_teach.notebooks.names import Import, Named
from goodfit_teach.sandbox.guest import limits
from goodfit_teach.sandbox.guest.assert_cells import Guard, credit
from goodfit_teach.sandbox.guest.channel import Part, Ran

# These set up a screen or install packages. Grading has neither, and marks depend on neither.
SKIPPED_MAGICS = {"matplotlib", "pip", "conda", "mamba", "micromamba", "uv", "gui", "config"}
INSTALLER = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\b(install|update)\b")
MESSENGERS = ("logging", "traceback", "pprint")  # these write on their caller's behalf
FLAGS = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class Complaints(io.TextIOBase):
    """stderr. What the course's code writes here fails a test, as it does in nbgrader.

    What the student's cells write does not, and nor does a library's warning or progress bar.
    """

    def __init__(self) -> None:
        self.printed, self.made = Printed(0), False
        self.course_cells: set[str] = set()

    def write(self, text: str) -> int:
        frames = (frame for frame, _ in walk_stack(sys._getframe(1)))
        writer = next(f for f in frames if f.f_globals.get("__name__") not in MESSENGERS)
        file = writer.f_code.co_filename
        beside = Path(file).is_relative_to(os.environ["HOME"])  # a module beside the notebook
        self.made |= bool(text) and (file in self.course_cells or beside)
        return self.printed.write(text)


class Shell(InteractiveShell):
    shown: BaseException | None = None

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Notes that the cell has failed, as %%capture shows an exception and carries on."""
        self.shown = sys.exception()

    showsyntaxerror = showtraceback

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in SKIPPED_MAGICS:
            return None
        try:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        except (UsageError, ImportError) as error:
            # A magic that only Colab or an extension has must not cost the code below it.
            if magic_name in ("time", "timeit", "run"):
                raise
            print(error)

    def system(self, cmd: str) -> None:
        if not INSTALLER.search(cmd):
            command = self.var_expand(cmd, depth=1)
            done = subprocess.run(command, shell=True, capture_output=True, check=False)
            print((done.stdout + done.stderr)[: limits.PRINTED].decode(errors="replace"), end="")

    def enable_gui(self, gui: object = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


def no_input(prompt: object = "") -> str:
    raise EOFError("input() gets no answer in grading")


class Notebook:
    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        self.shell = Shell.instance(config=config)
        self.names: dict[str, Any] = self.shell.user_ns
        self.guard = Guard()
        self.count = 0
        self.complaints = Complaints()  # one for all cells, as a logger keeps the first it sees
        builtins.input = no_input
        _pretend_to_be_colab()

    def run(self, source: str, part: Part) -> Ran:
        ran, printed, self.shell.shown = Ran(), Printed(limits.PRINTED), None
        self.complaints.printed, self.complaints.made = printed, False
        if part in ("setup", "test"):
            self.guard.restore()
        with redirect_stdout(printed), redirect_stderr(self.complaints):
            try:
                value = self._execute(source, part)
                if self.shell.shown:
                    raise self.shell.shown
                if part == "test":
                    ran.credit = not self.complaints.made and credit(value)
                elif part == "drawn":
                    print(end="" if value is None else f"{value!r}\n")
                    ran.figures = _render_figures()
            except BaseException as error:
                ran.fault = fault_of(error)
        if part == "setup":  # the course's own patches stand, such as one that bans a function
            self.guard.remember()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        ran.printed = "" if printed.closed else printed.getvalue()
        return ran

    def _execute(self, source: str, part: Part) -> Any:
        self.count += 1
        name, test = f"<cell {self.count}>", part == "test"
        if part in ("given", "setup", "test"):
            self.complaints.course_cells.add(name)
        code = last = None
        if part not in ("test", "drawn"):  # Only these need a tree, which is slow to make.
            with suppress(SyntaxError):
                code = compile(source, name, "exec", FLAGS)
        if code is None:
            try:
                tree = compile(source, name, "exec", FLAGS | ast.PyCF_ONLY_AST)
            except SyntaxError:
                # A test does not pass through the transformers that an answer may have added.
                source = (self.guard.transformer if test else self.shell).transform_cell(source)
                tree = compile(source, name, "exec", FLAGS | ast.PyCF_ONLY_AST)
            tree = self.guard.harden(tree, self.names) if test else tree
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            code = compile(tree, name, "exec", FLAGS)
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        try:
            self._evaluate(code)
        except Exception as error:
            if not test:
                self._run_the_rest(source, name, error)
            raise
        if not isinstance(last, ast.Expr):
            return None
        value = self._evaluate(compile(ast.Expression(last.value), name, "eval", FLAGS))
        return None if re.search(r";\s*(#.*)?$", source.rstrip()) else value

    def _run_the_rest(self, source: str, name: str, error: Exception) -> None:
        """Runs the definitions below a line that failed, so that it does not cost them.

        If it only wanted a package or a file that the student's machine may have had, all runs.
        """
        tree = ast.parse(source, name)
        lines = [n for f, n in walk_tb(error.__traceback__) if f.f_code.co_filename == name]
        rest = [s for s in tree.body if lines and (s.end_lineno or 0) >= (lines[0] or 0)]
        statements: list[ast.stmt] = []
        for statement in rest:
            if isinstance(statement, ast.Import):
                each = (ast.Import([alias]) for alias in statement.names)
                statements += [ast.copy_location(single, statement) for single in each]
            elif statement is not rest[0] and (
                isinstance(statement, Named | Import) or isinstance(error, ImportError | OSError)
            ):
                statements.append(statement)
        for statement in statements:
            with suppress(Exception):
                self._evaluate(compile(ast.Module([statement], []), name, "exec", FLAGS))

    def _evaluate(self, code: Any) -> Any:
        value = eval(code, self.names)
        return asyncio.run(value) if code.co_flags & inspect.CO_COROUTINE else value


def _render_figures() -> list[str]:
    pyplot, pictures = sys.modules.get("matplotlib.pyplot"), []
    for number in pyplot.get_fignums()[:8] if pyplot else []:
        assert pyplot
        pyplot.figure(number).savefig(png := io.BytesIO(), format="png", bbox_inches="tight")
        pictures.append(base64.b64encode(png.getvalue()).decode())
    return pictures


def _pretend_to_be_colab() -> None:
    """Makes `from google.colab import drive`, and what follows it, do nothing."""
    try:
        import google
    except ImportError:
        google = sys.modules["google"] = ModuleType("google")
    colab = google.colab = sys.modules["google.colab"] = MagicMock()
    for name in ("drive", "files", "output", "auth", "patches", "userdata"):
        sys.modules[f"google.colab.{name}"] = getattr(colab, name)
