"""Puts a widget in a cell's output so that a picture shows with or without a kernel.

JupyterLab prefers a widget to any picture bundled with it, even when its kernel is gone, and then
shows only "model not found". So the still picture is an output of its own, just above the panel,
and two style rules show whichever of the pair works.
"""

import base64
import html

import ipywidgets as ipw
from IPython import get_ipython
from IPython.display import display

from goodfit import plots
from goodfit.widgets.shared.panel import Panel
from goodfit.widgets.shared.widget import BaseWidget

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# The cell alone cannot be run, as it needs the imports above it.
ADVICE = "To get the controls, run the whole notebook: choose Run All Cells in the Run menu."
WORKING = ".goodfit-live:not(.jupyter-widgets-disconnected)"  # a restart disconnects a panel
STYLE = (
    "<style>"
    f"#output-area:has({WORKING}) .goodfit-still,"  # Colab
    f".output_area:has(+ * {WORKING}) .goodfit-still,"  # the classic notebook
    f".jp-OutputArea-child:has(.goodfit-still):has(+ * {WORKING}),"
    f".jp-OutputArea-child:has(.goodfit-still) + .jp-OutputArea-child:not(:has({WORKING}))"
    "{display:none !important}"
    "</style>"
)

# By cell and kind of widget: the run of the cell that made the panels, and the panels.
_shown: dict[tuple[str, str], tuple[int, list[Panel]]] = {}


class Widget(BaseWidget):
    """End a cell with an instance to show it. `BaseWidget` lists what a subclass fills in."""

    def _ipython_display_(self) -> None:
        display_widget(type(self)(**self.start))  # each showing gets a figure of its own


def display_widget(widget: BaseWidget) -> None:
    panel = Panel(widget)
    _replace_earlier(panel)
    still = plots.png(plots.pixels(panel.picture.fig))
    name, listing = type(widget).__name__, panel.listing.value
    display_with_still(panel.box, name, panel.words, (still, widget.alt), listing)


def display_with_still(
    box: ipw.Box, name: str, words: str, picture: tuple[bytes, str] | None = None, below: str = ""
) -> None:
    """Display a live box, and for when there is no kernel some words, under a PNG and its alt text.

    `below` is HTML to follow the words.
    """
    page = (
        f'<div class="goodfit-still">{STYLE}{plots.img_tag(*picture) if picture else ""}'
        f"<p>{html.escape(words)} <em>{ADVICE}</em></p>{below}</div>"
    )
    display({"text/html": page, "text/plain": picture[1] if picture else words}, raw=True)
    bundle = {
        WIDGET_VIEW: {"version_major": 2, "version_minor": 0, "model_id": box.model_id},
        "text/plain": name,
        "text/html": "<span></span>",  # viewers of HTML have the still already
    }
    metadata = {}
    if picture:  # for the other viewers, such as PDF export
        bundle["image/png"] = base64.b64encode(picture[0]).decode()
        metadata["image/png"] = {"alt": picture[1]}
    display(bundle, raw=True, metadata=metadata)


def _replace_earlier(panel: Panel) -> None:
    """Close what an earlier run of this cell showed, which stops its work and frees its figure."""
    shell = get_ipython()
    request = getattr(shell, "parent_header", {}).get("metadata", {})
    cell = request.get("cellId") or request.get("colab", {}).get("cell_id")
    if shell is None or cell is None:  # an earlier panel may be another cell's, and still in use
        return
    key, run = (cell, type(panel.widget).__qualname__), shell.execution_count
    earlier_run, panels = _shown.get(key, (run, []))
    while earlier_run != run and panels:
        panels.pop().close()
    _shown[key] = run, [*panels, panel]
