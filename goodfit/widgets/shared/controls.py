"""What a learner can set. Each control has a finite list of values, so results can be kept."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cache
from typing import Any

import ipywidgets as ipw

LABEL_STYLE = {"description_width": "130px"}


@cache
def without_echo(kind: type, name: str) -> type:
    """ipywidgets would send each change back to the browser, ahead of the picture.

    The panel keeps the two sides in step by itself: see `Panel._restate`.
    """
    trait = copy(getattr(kind, name))
    trait.metadata = trait.metadata | {"echo_update": False}
    return type(kind.__name__, (kind,), {name: trait})


class Control:
    """`values` is a list, or a mapping from the words shown to the value meant."""

    def __init__(self, label: str, values: Iterable[Any], default: Any = None) -> None:
        if not isinstance(values, Mapping):
            # Rounded, so that 0.3 is among the values of np.arange(0, 1, 0.1).
            plain = [float(f"{v:.12g}") if isinstance(v, float) else v for v in values]
            values = {
                f"{v:.3g}" if isinstance(v, float) and abs(v) < 1e3 else str(v): v for v in plain
            }
            if len(values) < len(plain):
                raise ValueError(
                    f"{label}: some values look alike; give a mapping of words to values"
                )
        self.label, self.options, self.values = label, list(values.items()), list(values.values())
        self.default = self.values[0] if default is None else default

    def build(self, value: Any) -> ipw.ValueWidget:
        raise NotImplementedError

    def _selection(self, kind: type, value: Any) -> ipw.ValueWidget:
        control = without_echo(kind, "index")(
            options=self.options,
            value=value,
            description=self.label,
            style=LABEL_STYLE,
            layout={"width": "400px" if kind is ipw.SelectionSlider else "310px"},
        )
        control.tooltip = self.label  # not a keyword, which ipywidgets 7 would warn about
        return control


class Slider(Control):
    def build(self, value: Any) -> ipw.ValueWidget:
        return self._selection(ipw.SelectionSlider, value)


class Steps(Slider):
    """A slider with Back and Next buttons."""


class Choice(Control):
    def build(self, value: Any) -> ipw.ValueWidget:
        return self._selection(ipw.Dropdown, value)


class Toggle(Control):
    def __init__(self, label: str, default: bool = False) -> None:
        super().__init__(label, [False, True], default)

    def build(self, value: Any) -> ipw.ValueWidget:
        layout = {"width": "auto", "margin": "2px 16px"}
        checkbox = without_echo(ipw.Checkbox, "value")
        return checkbox(value, description=self.label, indent=False, layout=layout)
