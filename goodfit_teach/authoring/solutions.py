"""The worked notebook: references and model answers, no hidden tests, saved with its outputs."""

import copy
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from traitlets.config import Config

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.notebooks.guides import read_guide
from goodfit_teach.notebooks.master import Json, MasterNotebook, Role
from goodfit_teach.notebooks.stamp import stamp


def worked(master: MasterNotebook, assignment: str) -> Json:
    notebook = copy.deepcopy(master.released)
    for slot, cell in zip(master.cells, notebook["cells"], strict=True):
        if slot.role is Role.ANSWER:
            cell["source"] = read_guide(slot).model_answer
            cell |= {key: slot.full[key] for key in slot.full.keys() & {"attachments"}}
    stamp(notebook, assignment, master.name)
    return notebook


def serialized(notebook: Json) -> bytes:
    return (nbformat.v4.writes(nbformat.from_dict(notebook)) + "\n").encode()


def without_outputs(content: bytes) -> bytes:
    notebook = nbformat.v4.reads(content.decode())
    notebook.metadata.pop("language_info", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return serialized(notebook)


def executed(files: dict[Path, bytes], notebooks: list[Path]) -> dict[Path, bytes]:
    """Runs `notebooks` in a copy of the folder, so that what they write is not published."""
    done = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        # A socket's path may have only about 100 characters, and TMPDIR can be longer.
        tempfile.TemporaryDirectory(dir="/tmp") as sockets,
    ):
        # Any user of the machine can listen on a TCP port, and another program can take it first.
        private = Config({"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}})
        for name, content in files.items():
            write_atomically(Path(folder) / name, content)
        for name in notebooks:
            notebook = nbformat.v4.reads(files[name].decode())
            client = NotebookClient(
                notebook,
                kernel_name="python3",
                config=private,
                extra_arguments=["--log-level=ERROR"],
                # Asked to shut down, ipykernel's threads can race and print a traceback.
                shutdown_kernel="immediate",
                resources={"metadata": {"path": folder}},
                timeout=600,
                # An ordinary notebook may show an error on purpose. Its tests are verified apart.
                allow_errors=not any(path.suffix == ".checks" for path in files),
                record_timing=False,
                store_widget_state=False,
                coalesce_streams=True,
            )
            try:
                client.execute()
            except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
                raised = isinstance(error, CellExecutionError) and f"{error.ename}: {error.evalue}"
                cause = raised or type(error).__name__
                raise CourseError(f"{name} does not run with its solutions: {cause}") from error
            notebook.metadata["language_info"] = {"name": "python"}
            done[name] = serialized(notebook)
    return done
