"""The hidden part of a panel that carries its style rules and its script into the page.

It travels inside a widget, so it needs no JupyterLab extension and is never saved in a notebook.
"""

import html
import json
from collections.abc import Mapping
from importlib import resources
from numbers import Real
from typing import Any

import ipywidgets as ipw

from goodfit.widgets.shared.controls import Control
from goodfit.widgets.shared.widget import BaseWidget

SCRIPTS = ("panel.js", "prepared.js")
KEPT_PICTURES = 100  # by the script, for each panel
BEHIND = (
    "This picture is waiting for Python to catch up with the controls. "
    "If no cell is running, choose Run All Cells in the Run menu."
)
STYLE = (
    ".goodfit-behind img {opacity: 0.3}"
    ".goodfit-behind [data-shown] {display: none}"
    ".goodfit-behind .goodfit-note {display: block !important}"
)


def script(widget: BaseWidget) -> ipw.HTML:
    """Return the hidden part. The script knows each control by its number in `controls`."""
    numbers = {name: number for number, name in enumerate(widget.controls)}
    presets = {
        label: [
            (numbers[name], widget.controls[name].values.index(value))
            for name, value in widget.preset(label).items()
        ]
        for label in widget.presets
    }
    controls = [_facts(control) for control in widget.controls.values()]
    facts = {"controls": controls, "presets": presets, "live": widget.live, "kept": KEPT_PICTURES}
    folder = resources.files(__package__)
    source = "".join((folder / name).read_text(encoding="utf-8") for name in SCRIPTS)
    # A <script> that a widget inserts never runs, but a `load` handler does.
    attributes = f'data-panel="{html.escape(json.dumps(facts))}" onload="{html.escape(source)}"'
    return ipw.HTML(f"<style {attributes}>{STYLE}</style>", layout={"display": "none"})


def key_of(widget: BaseWidget, setting: Mapping[str, Any]) -> str:
    """Return the script's name for a setting: the controls' positions, such as "3-0-1"."""
    return "-".join(str(c.values.index(setting[name])) for name, c in widget.controls.items())


def setting_of(widget: BaseWidget, key: str) -> dict[str, Any]:
    pairs = zip(widget.controls.items(), key.split("-"), strict=True)
    return {name: control.values[int(position)] for (name, control), position in pairs}


def tagged(url: bytes, key: str) -> bytes:
    """Return a picture's data URL with a parameter that tells the script what setting it shows."""
    return url.replace(b";", f";shows={key};".encode(), 1)


def caption(words: str, key: str, working: bool) -> str:
    """Return a caption's HTML, which also tells the script its setting, and if more will come."""
    return (
        f'<div class="goodfit-note" style="display:none;line-height:1.5"><b>{BEHIND}</b></div>'
        f'<div data-shown="{key}" data-working="{json.dumps(working)}" style="line-height:1.5">'
        f"{html.escape(words)}</div>"
    )


def _facts(control: Control) -> dict[str, Any]:
    labels = [label for label, _ in control.options]
    return {
        "labels": labels,
        "numbers": [_number(label, value) for label, value in control.options],
        "inPercent": "%" in control.label + "".join(labels),
    }


def _number(label: str, value: Any) -> float | None:
    """Return the number that someone would type for this option. "off" has none."""
    if not any(map(str.isdigit, label)):
        return None
    try:
        return float(label.rstrip("%"))
    except ValueError:
        return float(value) if isinstance(value, Real) else None
