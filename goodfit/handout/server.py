"""Lays out the notebooks whenever JupyterLab starts. The settings in jupyter/ switch it on."""

from pathlib import Path
from typing import Any

from goodfit.handout.unpack import find_handout, unpack


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    if folder := find_handout(Path(server.root_dir)):
        for line in unpack(folder):
            server.log.info("%s", line)
