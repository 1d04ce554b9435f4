"""Joins a widget's controls to its picture.

A change is answered inside its own message, and the browser holds back later changes until then,
so no queue forms. Longer work goes on in short slices on the kernel's event loop: there is no
thread, other cells still run, and a newer setting simply replaces the work in hand. The answer
waits a moment only where the browser has its picture already.
"""

import asyncio
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import ipywidgets as ipw
import numpy as np

from goodfit.widgets.shared import browser, layout
from goodfit.widgets.shared.prepared import Preparer
from goodfit.widgets.shared.widget import BaseWidget

KEPT_RESULTS = 128
SLICE_SECONDS = 0.004  # the longest that a new setting waits for the old one's work
DELIVERY_SECONDS = 0.012  # work rests after a first picture, which needs the processor to arrive
PROGRESS_SECONDS = 0.08  # between pictures of work in progress
FRAME_SECONDS = 0.04  # between the pictures of a live widget
QUIET_SECONDS = 0.4  # with no move for so long, the hand has let go
CAPTION_SECONDS = 0.12  # nobody reads faster, and the frames between cost one message each

# JupyterLab delivers controls' messages on another thread than the one that runs cells.
_LOCK = threading.RLock()
_FINISHED = object()


def _event_loop() -> asyncio.AbstractEventLoop | None:
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Panel:
    def __init__(self, widget: BaseWidget) -> None:
        self.widget, self.picture = widget, widget.picture
        self.results: OrderedDict[tuple[Any, ...], Any] = OrderedDict()
        self.work: Iterator[Any] | None = None
        self.turn = 0  # a slice scheduled in an earlier turn does nothing
        self.paused = self.holding = self.caption_due = False
        self.painted_at = self.captioned_at = 0.0
        self.inputs = layout.inputs(widget)
        self.moved_here: set[str] = set()  # the controls that a button has moved
        self.restating: asyncio.TimerHandle | None = None
        self.answering: asyncio.TimerHandle | None = None
        self.image = layout.image(widget)
        self.caption = ipw.HTML(layout={"min_height": "44px", "max_width": "840px"})
        self.listing = ipw.HTML()  # apart from the caption, whose changes would undo a selection
        self.preparer = Preparer(widget, self._preview, _event_loop())
        actions = {"Train": self._train_or_pause, "Step": self._step, "Reset": self._reset}
        actions = actions if widget.live else {}
        actions |= {label: partial(self._preset, label) for label in widget.presets}
        controls = layout.controls(widget, self.inputs, self._nudge)
        buttons = [layout.button(label, action) for label, action in actions.items()]
        self.buttons = {b.description: b for b in controls + buttons if isinstance(b, ipw.Button)}
        parts = [*layout.rows(controls, buttons), self.image, self.caption, self.listing]
        hidden = [self.preparer.box, browser.script(widget)]
        self.box = ipw.VBox(parts + hidden).add_class("goodfit-live")
        self.trains, self.latest = widget.trains(), widget.result()
        self._keep()
        self._paint()
        for control in self.inputs.values():
            control.observe(lambda _: self._moved(), "value")

    @property
    def setting(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.inputs.items()}

    def choose(self, changes: Mapping[str, Any]) -> None:
        """Move many controls, for one new picture."""
        setting, self.holding = self.widget.setting(**changes), True
        for name, value in setting.items():
            if self.inputs[name].value != value:
                self.moved_here.add(name)
                self.inputs[name].value = value
        self.holding = False
        self._moved()

    def restart(self) -> None:
        self._cancel_answer()
        with _LOCK:
            self.turn += 1
            if (key := tuple(self.setting.values())) in self.results:
                self.work, self.latest = None, self.results[key]
                self.results.move_to_end(key)
                self._paint()
            else:
                self.work = self.widget.progress(**self.setting)
                self._slice(self.turn, first=True)

    def close(self) -> None:
        self._cancel_answer()
        with _LOCK:
            self.turn += 1
            self.work = None
            self.results.clear()
            layout.close(self.box)

    def _moved(self) -> None:
        if self.holding:
            return
        loop = _event_loop()
        if loop and self.moved_here:
            if self.restating:
                self.restating.cancel()
            self.restating = loop.call_later(QUIET_SECONDS, self._restate)
        # If the browser has the finished picture, it needs the processor more than we do.
        if loop and not self.trains and self.preparer.has_sent(self.setting):
            self.turn += 1  # any work in hand is for the setting before
            self.answering = self.answering or loop.call_later(FRAME_SECONDS, self.restart)
        else:
            self.restart()

    def _cancel_answer(self) -> None:
        if self.answering:
            self.answering.cancel()
        self.answering = None

    def _restate(self) -> None:
        """Tell the browser where the controls are, as a button's move and a hand's may cross."""
        for name in self.moved_here:
            control = self.inputs[name]
            control.send_state("index" if control.has_trait("index") else "value")

    def _slice(self, turn: int, first: bool = False) -> None:
        with _LOCK:
            if turn != self.turn:
                return
            loop, live, began = _event_loop(), self.widget.live, time.perf_counter()
            self._advance()
            if loop is None and not self.paused:  # a script: nobody is waiting to interrupt
                while self.work:
                    self._advance()
            at_once = live or (first and self.trains)
            while self.work and not at_once and time.perf_counter() < began + SLICE_SECONDS:
                self._advance()
            if first or live or not self.work or began > self.painted_at + PROGRESS_SECONDS:
                self._paint()
            if loop and self.work and not self.paused:
                rest = DELIVERY_SECONDS if first or live else 0
                if live:
                    rest = max(rest, began + FRAME_SECONDS - time.perf_counter())
                loop.call_later(rest, self._slice, turn)

    def _advance(self) -> None:
        if self.work is None:
            return
        with np.errstate(all="ignore"):  # the view draws and explains an overflow
            result = next(self.work, _FINISHED)
        if result is _FINISHED:
            self.work = None
            self._keep()
        else:
            self.latest = result

    def _keep(self) -> None:
        if not self.widget.live:  # watching it train is the point of a live widget
            self.results[tuple(self.setting.values())] = self.latest
            if len(self.results) > KEPT_RESULTS:
                self.results.popitem(last=False)

    def _render(self, result: Any) -> tuple[bytes, str]:
        with _LOCK, np.errstate(all="ignore"):
            words = self.widget.draw(result)
            return self.picture.url(self.widget.photo), words

    def _preview(self, setting: dict[str, Any]) -> tuple[bytes, str]:
        """Return the first picture and caption that a move to `setting` would give."""
        with _LOCK, np.errstate(all="ignore"):
            if (key := tuple(setting.values())) in self.results:
                return self._render(self.results[key])
            return self._render(next(self.widget.progress(**setting)))

    def _paint(self) -> None:
        with _LOCK:
            self.shown = self.setting
            url, self.words = self._render(self.latest)
            self.image.value = browser.tagged(url, browser.key_of(self.widget, self.shown))
        self.painted_at = time.perf_counter()
        if self.widget.live:
            running = self.work and not self.paused
            self.buttons["Train"].description = "Pause" if running else "Train"
        # After the picture has reached the screen, so that it does not hold the picture up.
        wait = max(self.captioned_at + CAPTION_SECONDS - self.painted_at, FRAME_SECONDS)
        if not self.captioned_at or not (loop := _event_loop()):
            self._write_caption()
        elif not self.caption_due:
            self.caption_due = True
            loop.call_later(wait, self._write_caption)

    def _write_caption(self) -> None:
        self.caption_due, self.captioned_at = False, time.perf_counter()
        words = self.words + " Working…" * bool(self.work and not self.widget.live)
        key, working = browser.key_of(self.widget, self.shown), bool(self.work and not self.paused)
        self.caption.value = browser.caption(words, key, working)
        self.listing.value = layout.listing(self.widget.code(self.shown))

    def _train_or_pause(self) -> None:
        self.turn += 1
        self.paused = bool(self.work) and not self.paused
        if self.paused:
            self._paint()
        elif self.work:
            self._slice(self.turn)
        else:
            self.restart()

    def _step(self) -> None:
        self.turn += 1
        self.paused = True
        self.work = self.work or self.widget.progress(**self.setting)
        self._slice(self.turn)

    def _reset(self) -> None:
        self.paused = True
        self.restart()

    def _preset(self, label: str) -> None:
        self.paused = False
        self.choose(self.setting | self.widget.preset(label))

    def _nudge(self, name: str, by: int) -> None:
        slider = self.inputs[name]
        self.moved_here.add(name)
        slider.index = min(max(slider.index + by, 0), len(slider.options) - 1)
