"""A cell as HTML for a slide."""

import re
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbconvert.filters.highlight import Highlight2HTML
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

WIDGET = "application/vnd.jupyter.widget-view+json"
DRAWINGS = {"image/png", "text/markdown"}
OUTPUT_ONLY = "output-only"  # a cell's tag, which presenting.json reads too
LINK_TO_A_FILE = re.compile(r'(?s)<a href="(?!https?:)[^>]*>(.*?)</a>')


def cell_html(cell: NotebookNode, folder: Path) -> Markup:
    """Return prose as HTML, and code with its output, or the output alone."""
    if cell.cell_type == "markdown":
        return _prose_html(cell.source, path=str(folder), attachments=cell.get("attachments"))
    draws = any(DRAWINGS & output.get("data", {}).keys() for output in cell.outputs)
    outputs = Markup().join(map(_output_html, cell.outputs))
    if draws:
        return outputs
    if OUTPUT_ONLY in cell.metadata.get("tags", []):
        return Markup('<div class="result">{}</div>').format(outputs)
    return Markup(Highlight2HTML()(cell.source, "python")) + outputs


def _prose_html(source: str, **pictures: Any) -> Markup:
    renderer = IPythonRenderer(
        escape=False, embed_images=True, exclude_anchor_links=True, **pictures
    )
    return Markup(LINK_TO_A_FILE.sub(r"\1", MarkdownWithMath(renderer).render(source)))


def _output_html(output: NotebookNode) -> Markup:
    data = output.get("data", {})
    if WIDGET in data:  # it needs a kernel, and its still picture is the output before it
        return Markup()
    if "text/html" in data:
        return Markup(data["text/html"])
    if "text/markdown" in data:
        return _prose_html(data["text/markdown"])
    if "image/png" in data:
        return Markup('<img alt="" src="data:image/png;base64,{}">').format(data["image/png"])
    printed = output.get("text") or data.get("text/plain", "")
    return Markup('<pre class="printed">{}</pre>').format(printed.rstrip()) if printed else Markup()
