"""Does once, before any fork, what each worker would otherwise do for itself.

Most of a worker's time goes in copying the pages that it is the first to write to.
"""

import gc
import importlib
import signal
import socket
import warnings
from contextlib import suppress

import numpy as np

import goodfit
from goodfit.checks.suite import Ban, Case
from goodfit_teach.sandbox.guest.channel import Channel
from goodfit_teach.sandbox.guest.serve import Server
from goodfit_teach.sandbox.guest.shell import Notebook

SAMPLE = """
def f(A, rng):
    import numpy as np
    kept = (rng.random(A.shape) < 0.5) * rng.normal(size=A.shape) / rng.uniform()
    E = np.exp(np.maximum(kept @ A.T - 1, 0) ** 2 / -2)
    return np.log(np.where(E > 0, E, 1)).mean(axis=0), [np.sqrt(np.sum(E)) + E.max() * E.std()]
"""
TEST = "assert __import__('numpy').allclose([1.0], 1) == True"


def warm_up(modules: list[str]) -> Notebook:
    """Imports the libraries and returns a notebook that is ready for each worker to inherit."""
    gc.disable()  # imports make many objects and little garbage
    warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
    notebook = Notebook()
    for module in modules:
        with suppress(Exception):  # the cell that imports it will report the failure
            importlib.import_module(module)
    # The judge does the checking, and experiments earn no marks.
    goodfit.check, goodfit.ready = lambda function: None, lambda *functions: False
    goodfit.summary = lambda: None
    for _ in range(10):
        _rehearse(notebook)
        notebook.guard.remember()
    notebook.names.pop("f")
    np.random.seed(0)  # noqa: NPY002 (so that marks are repeatable)
    gc.freeze()  # or each worker's collector would touch, and so copy, every page
    gc.enable()
    return notebook


def _rehearse(notebook: Notebook) -> None:
    """Serves some made-up requests, as Python and NumPy fill caches and rewrite code as it runs."""
    case = Case(np.ones((2, 2)), np.random.default_rng())
    case.names, case.twice, case.audit_rng = ["A", "rng"], True, True
    ours, theirs = socket.socketpair()
    with ours, theirs, suppress(EOFError):
        judge = Channel(ours)
        judge.send("run", "%matplotlib inline", "test")
        judge.send("run", SAMPLE, "student")
        judge.send("run", TEST, "test")
        judge.send("call", "f", Ban(["goodfit"]), {})
        judge.send(case)
        ours.shutdown(socket.SHUT_WR)
        Server(Channel(theirs), notebook).serve()
    signal.signal(signal.SIGINT, signal.default_int_handler)
