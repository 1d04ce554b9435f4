"""The cell that a handout puts before each notebook's code, by which it finds the course's files.

In Colab every notebook starts on an empty machine, and knows neither its own name nor its folder.
"""

import json
import re

from goodfit_teach.notebooks.master import Json
from goodfit_teach.notebooks.stamp import with_cells

FOLDER = "goodfit-course"  # the handout's
CODE = """\
# Run this cell first. It finds the course's files, in Google Colab too: see README.md.
import runpy
import sys

if "google.colab" in sys.modules and "goodfit" not in sys.modules:
    from google.colab import drive

    drive.mount("/content/drive")
    runpy.run_path("/content/drive/MyDrive/{folder}/colab.py")
from goodfit.handout.find import find_files

find_files("{place}", checks="{checks}")"""

# Each line of it, with any text in its strings: a student may have named another folder.
LINES = [re.sub('"[^"]*"', '"[^"]*"', re.escape(line)) for line in CODE.split("\n") if line]


def with_first_cell(content: bytes, place: str, checks: str) -> bytes:
    """Returns a notebook that belongs in this folder, with the checks of this fingerprint."""
    try:
        notebook = json.loads(content)
        cells = notebook["cells"]
        first = [cell["cell_type"] for cell in cells].index("code")
    except (ValueError, LookupError, TypeError):
        return content  # It has no code that could run.
    place = json.dumps(place, ensure_ascii=False)[1:-1]
    cell: Json = {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"jupyter": {"source_hidden": True}, "slideshow": {"slide_type": "skip"}},
        "outputs": [],
        "source": CODE.format(folder=FOLDER, place=place, checks=checks),
    }
    named = {"id": "find-files"} if notebook.get("nbformat_minor", 0) >= 5 else {}
    return with_cells(notebook, [*cells[:first], cell | named, *cells[first:]])


def without_first_cell(source: str) -> str:
    """Returns what a student added to that cell, or any other cell as it is."""
    if "from goodfit.handout.find import find_files" not in source:
        return source
    lines = source.split("\n")
    rest = "\n".join(x for x in lines if not any(re.fullmatch(p, x.rstrip()) for p in LINES))
    if not rest.strip():
        return ""
    # A line that they indented under one of ours cannot stand without it.
    return source if rest.lstrip("\n")[0].isspace() else f"import runpy\nimport sys\n{rest}"
