"""Builds the ipywidgets that make up a panel, and arranges them. It gives them no behaviour."""

import html
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import ipywidgets as ipw
from traitlets import Unicode

from goodfit.widgets.shared.controls import Steps
from goodfit.widgets.shared.widget import BaseWidget

LISTING_STYLE = (
    "line-height:1.35;margin:0;padding:8px;font-size:12px;user-select:all;"
    "background:var(--jp-cell-editor-background)"
)


class _Image(ipw.Image):
    # The tooltip is the picture's accessible name, and without a description its script crashes.
    tooltip = Unicode("").tag(sync=True)  # ipywidgets 7 has none
    description = Unicode("").tag(sync=True)


def image(widget: BaseWidget) -> ipw.Image:
    layout = {"width": f"{100 * widget.size[0]:.0f}px", "max_width": "100%"}
    return _Image(format="url", tooltip=widget.alt, layout=layout)


def inputs(widget: BaseWidget) -> dict[str, ipw.ValueWidget]:
    """Return the controls by name. Their classes let the script find them by number."""
    return {
        name: control.build(widget.start[name]).add_class(f"goodfit-control-{number}")
        for number, (name, control) in enumerate(widget.controls.items())
    }


def button(label: str, action: Callable[[], None]) -> ipw.Button:
    made = ipw.Button(description=label, layout={"width": "auto", "min_width": "70px"})
    made.on_click(lambda _: action())
    return made


def controls(
    widget: BaseWidget, inputs: Mapping[str, ipw.ValueWidget], nudge: Callable[[str, int], None]
) -> list[ipw.Widget]:
    """Return the columns of controls and then the other controls, with their Back and Next."""
    parts = [_column(title, [inputs[n] for n in names]) for title, names in widget.columns.items()]
    placed = {name for names in widget.columns.values() for name in names}
    for number, (name, control) in enumerate(widget.controls.items()):
        if name in placed:
            continue
        parts.append(inputs[name])
        if isinstance(control, Steps):
            for label, by in [("Back", -1), ("Next", 1)]:
                step = button(label, partial(nudge, name, by))
                parts.append(step.add_class(f"goodfit-steps-{number}"))
    return parts


def rows(*contents: Sequence[ipw.Widget]) -> list[ipw.Box]:
    layout = {"flex_flow": "row wrap", "max_width": "900px"}
    return [ipw.Box(row, layout=layout) for row in contents if row]


def listing(code: str) -> str:
    return f'<pre style="{LISTING_STYLE}">{html.escape(code)}</pre>' if code else ""


def close(part: ipw.Widget) -> None:
    """ipywidgets keeps every widget alive until it is closed, layouts and styles included."""
    for child in getattr(part, "children", ()):
        close(child)
    for name in ("layout", "style"):
        if hasattr(part, name):
            getattr(part, name).close()
    part.close()


def _column(heading: str, members: Sequence[ipw.ValueWidget]) -> ipw.Box:
    for control in members:
        control.layout.width, control.style.description_width = "280px", "88px"
    title = ipw.HTML(f"<b>{html.escape(heading)}</b>", layout={"margin": "0 auto"})
    return ipw.VBox([title, *members])
