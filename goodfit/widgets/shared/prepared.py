"""Draws pictures ahead of a move, for `prepared.js` to show without waiting for Python.

The script writes a setting's key in a hidden text box, and the picture goes back in a hidden piece
of HTML. It asks for the next only when that has arrived, so however slow the computer or the
network, a real move waits for one picture at most.
"""

import asyncio
import html
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ipywidgets as ipw

from goodfit.widgets.shared import browser
from goodfit.widgets.shared.controls import without_echo
from goodfit.widgets.shared.widget import BaseWidget


class Preparer:
    """`preview` returns a setting's picture and caption. `loop` is the one that runs cells."""

    def __init__(
        self,
        widget: BaseWidget,
        preview: Callable[[dict[str, Any]], tuple[bytes, str]],
        loop: asyncio.AbstractEventLoop | None,
    ) -> None:
        self.widget, self.preview, self.loop = widget, preview, loop
        self.wanted = without_echo(ipw.Text, "value")().add_class("goodfit-wanted")
        self.delivery = ipw.HTML()
        self.box = ipw.Box([self.wanted, self.delivery], layout={"display": "none"})
        self.wanted.observe(lambda change: self._schedule(change.new), "value")

    def _schedule(self, key: str) -> None:
        if self.loop:  # the request may come on another thread, but its work waits for any cell
            self.loop.call_soon_threadsafe(self._deliver, key)
        else:
            self._deliver(key)

    def _deliver(self, key: str) -> None:
        if key != self.wanted.value or self.box.comm is None:  # no longer wanted, or closed
            return
        parcel = ""  # the script ends by asking for "", so no picture stays in the widgets' state
        # A setting that fails is reported if someone chooses it, and not before.
        with suppress(Exception):
            url, words = self.preview(browser.setting_of(self.widget, key))
            parcel = f'<p data-prepared="{key}" data-url="{url.decode()}">{html.escape(words)}</p>'
        self.delivery.value = parcel
