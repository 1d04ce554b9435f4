"""What the students' package declares, against what it imports and what Colab has."""

import ast
import json
import sys
import tomllib
from importlib import metadata

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from student import start
from tests.classes import ROOT

PROJECT = tomllib.loads((ROOT / "student/pyproject.toml").read_text(encoding="utf-8"))["project"]
NEVER_IMPORTED = {"jupyterlab"}
OPTIONAL = {"torch"}  # The notebooks that need it say how to install it.


def requirements(lines):
    return [Requirement(line) for line in lines if not line.startswith("#")]


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def students_code():
    for path in (ROOT / "goodfit").rglob("*.py"):
        if path.parent.name != "datasets":  # Its script says how the data was made.
            yield path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("course/*.ipynb"), *ROOT.glob("solutions/*/*.ipynb")]:
        cells = json.loads(path.read_bytes())["cells"]
        yield from ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


def test_it_declares_what_the_library_and_the_notebooks_import_and_no_more():
    modules = {module for source in students_code() for module in imported(source)}
    modules -= {*sys.stdlib_module_names, "goodfit", *OPTIONAL}
    providers = metadata.packages_distributions()
    needed = {canonicalize_name(providers.get(module, [module])[0]) for module in modules}
    declared = {each.name for each in requirements(PROJECT["dependencies"])}
    assert needed <= declared
    assert all(name.startswith("jupyter") for name in declared - needed)


def test_colab_has_a_version_that_will_do_of_all_that_is_imported():
    pins = (ROOT / "tests/colab/requirements.txt").read_text(encoding="utf-8").splitlines()
    colab = {pin.name: next(iter(pin.specifier)).version for pin in requirements(pins)}
    for each in requirements(PROJECT["dependencies"]):
        assert each.name in NEVER_IMPORTED or colab[each.name] in each.specifier


def test_an_instructor_gets_all_that_a_student_does():
    everything = set(requirements(WheelBuilder(str(ROOT)).metadata.core.dependencies))
    students = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["lab"]
    assert set(requirements(students)) < everything
    assert not [each for each in everything if each.name.startswith("goodfit")]


def test_the_start_script_asks_for_the_python_that_the_package_does():
    assert PROJECT["requires-python"] == ">={}.{}".format(*start.OLDEST_PYTHON)
