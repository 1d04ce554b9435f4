"""A Sphinx extension that makes pages of files written for JupyterLab and for GitHub."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from myst_parser.mdit_to_docutils.base import default_slugify
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

CODE_OR_LINK = re.compile(
    r"^```.*?^```|`[^`\n]*`"
    r"|(?<!!)\[(?P<words>[^\[\]]+)\]\((?P<file>[^():#\s]*)(?:#(?P<anchor>[^()\s]+))?\)",
    re.MULTILINE | re.DOTALL,
)
PANEL = "application/vnd.jupyter.widget-view+json"
STILL_NOTE = re.compile(r"<em>[^<]*</em>(?=</p>)")
PRACTICE = re.compile(r"Practice\(\d+\)")
PRACTICE_NOTE = (
    "**Practice.** In JupyterLab, this lecture also has endless practice questions, with new "
    "numbers each time. [Taking the course](../docs/students.md) says how to open it."
)
MANUAL = "docs/index"


def adapt(app: Sphinx, page: str, source: list[str]) -> None:
    path = Path(app.env.doc2path(page))
    relink = partial(CODE_OR_LINK.sub, partial(link, app.env, path))
    if path.suffix == ".ipynb":
        notebook = json.loads(source[0])
        notebook["cells"] = without_practice(notebook["cells"])
        for cell in notebook["cells"]:
            if cell["cell_type"] == "markdown":
                cell["source"] = relink("".join(cell["source"]))
            elif cell["cell_type"] == "code":
                cell["outputs"] = without_controls(cell["outputs"])
        source[0] = json.dumps(notebook)
    elif page == app.config.root_doc:
        source[0] = source[0].replace("MANUAL_PAGES", "\n".join(manual_pages(app.env)))
    else:
        source[0] = relink(source[0])


def link(env: BuildEnvironment, origin: Path, match: re.Match[str]) -> str:
    if match["words"] is None:
        return match[0]
    target = (origin.parent / unquote(match["file"])).resolve() if match["file"] else origin
    if target.exists() and env.path2doc(target) not in env.found_docs:
        return match["words"]  # Sphinx would copy the file into the site, whatever it holds
    if target.suffix == ".ipynb" and match["anchor"]:  # JupyterLab keeps capitals and punctuation
        return f"[{match['words']}]({match['file']}#{default_slugify(unquote(match['anchor']))})"
    return match[0]


def without_practice(cells: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Practice needs a kernel, so a note replaces its cell and the directions above that."""
    kept: list[dict[str, Any]] = []
    for cell in cells:
        text = "".join(cell["source"])
        if text.startswith("**Practice.**"):
            kept.append(cell | {"source": PRACTICE_NOTE})
        elif not PRACTICE.fullmatch(text):
            kept.append(cell)
    return kept


def without_controls(outputs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A widget is saved as a still picture and a panel, which needs a kernel."""
    kept = [output for output in outputs if PANEL not in output.get("data", {})]
    for data in (output.get("data", {}) for output in kept):
        if "goodfit-still" in (still := "".join(data.get("text/html", ""))):
            data["text/html"] = STILL_NOTE.sub("<em>In JupyterLab, this has controls.</em>", still)
    return kept


def manual_pages(env: BuildEnvironment) -> list[str]:
    """The manual's first page, then those that it links to in that order, then any others."""
    pages = sorted(page for page in env.found_docs if page.startswith("docs/"))
    index = Path(env.doc2path(MANUAL)).read_text(encoding="utf-8") if MANUAL in pages else ""
    linked = [f"docs/{name}" for name in re.findall(r"\]\(([\w-]+)\.md", index)]
    return [f"/{page}" for page in dict.fromkeys([MANUAL, *linked, *pages]) if page in pages]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", adapt)
    return {"parallel_read_safe": True}
