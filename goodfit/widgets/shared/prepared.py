"""Draws pictures ahead of a move, for `prepared.js` to show without waiting for Python.

The script writes the keys of the settings that it wants in a hidden text box, and a parcel of the
first few pictures goes back in a hidden piece of HTML. It asks for the rest only when that has
arrived, so however slow the computer or the network, a real move waits for one parcel at most.
"""

import asyncio
import html
import time
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as ipw

from goodfit.widgets.shared import browser
from goodfit.widgets.shared.controls import without_echo
from goodfit.widgets.shared.widget import BaseWidget

# A parcel leaves when it has taken about as long to draw as to deliver, or when it is full.
PARCEL_SECONDS = 0.012
PARCEL_PICTURES = 4


class Preparer:
    """`preview` returns a setting's picture and caption. `loop` is the one that runs cells."""

    def __init__(
        self,
        widget: BaseWidget,
        preview: Callable[[dict[str, Any]], tuple[bytes, str]],
        loop: asyncio.AbstractEventLoop | None,
    ) -> None:
        self.widget, self.preview, self.loop = widget, preview, loop
        self.sent: deque[str] = deque(maxlen=browser.KEPT_PICTURES)
        self.wanted = without_echo(ipw.Text, "value")().add_class("goodfit-wanted")
        self.delivery = ipw.HTML()
        self.box = ipw.Box([self.wanted, self.delivery], layout={"display": "none"})
        self.wanted.observe(lambda change: self._schedule(change.new), "value")

    def has_sent(self, setting: Mapping[str, Any]) -> bool:
        """Whether the browser has this picture, unless its page was loaded again since."""
        return browser.key_of(self.widget, setting) in self.sent

    def _schedule(self, keys: str) -> None:
        if self.loop:  # the request may come on another thread, but its work waits for any cell
            self.loop.call_soon_threadsafe(self._deliver, keys)
        else:
            self._deliver(keys)

    def _deliver(self, keys: str) -> None:
        if keys != self.wanted.value or self.box.comm is None:  # no longer wanted, or closed
            return
        parcel = ""  # the script ends by asking for none, so no picture stays in the widgets' state
        deadline = time.perf_counter() + PARCEL_SECONDS
        for key in keys.split()[:PARCEL_PICTURES]:
            parcel += self._picture(key)
            if time.perf_counter() > deadline:
                break
        self.delivery.value = parcel

    def _picture(self, key: str) -> str:
        try:
            url, words = self.preview(browser.setting_of(self.widget, key))
        except Exception:  # a setting that fails is reported if someone chooses it, and not before
            return ""
        self.sent.append(key)
        return f'<p data-prepared="{key}" data-url="{url.decode()}">{html.escape(words)}</p>'
