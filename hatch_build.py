"""Gives the whole project the students' dependencies too, which student/pyproject.toml declares."""

import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        with Path(self.root, "student", "pyproject.toml").open("rb") as file:
            student = tomllib.load(file)["project"]
        metadata["dependencies"] = [
            *student["dependencies"],
            *student["optional-dependencies"]["lab"],
            *self.config["dependencies"],
        ]
