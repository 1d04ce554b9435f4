"""The mechanism that all widgets share, on a widget that only counts."""

import asyncio
import gc
import re
import threading
import time
import weakref
from types import SimpleNamespace

import ipywidgets as ipw
import pytest

from goodfit.widgets import Slider, Steps, Widget
from goodfit.widgets.shared import output
from goodfit.widgets.shared.panel import FRAME_SECONDS, KEPT_RESULTS, Panel


class Counter(Widget):
    alt = "A dot."
    size = (1, 1)
    controls = {"to": Steps("count to", range(1, 200)), "delay": Slider("delay", [0, 0.005])}

    @staticmethod
    def compute(to, delay):
        for count in range(1, to + 1):
            time.sleep(delay) if delay else None
            yield count, to

    def setup(self, fig):
        return [fig.text(0.5, 0.5, "")]

    def draw(self, result):
        self.drawn = [*getattr(self, "drawn", []), result]
        return "<{} of {}>".format(*result)


class LiveCounter(Counter):
    live = True


class Number(Counter):
    """Has nothing to train, so its first picture is the finished one."""

    @staticmethod
    def compute(to, delay):
        time.sleep(4 * delay)
        return to, to


async def prepared(widget, *counts):
    panel = Panel(widget)
    for to in counts:
        panel.preparer.wanted.value = f"{to - 1}-0"
        await asyncio.sleep(0)
    widget.drawn = []
    return panel


async def finish(panel):
    while panel.work or panel.caption_due:
        await asyncio.sleep(0.005)


def test_progress_shows_at_once_and_the_newest_setting_wins():
    async def drag():
        panel = Panel(Counter(delay=0.005))
        for to in (100, 50, 5):
            panel.inputs["to"].value = to
            assert panel.widget.drawn[-1] == (1, to)
        panel.widget.drawn = []
        await finish(panel)
        assert {to for _, to in panel.widget.drawn} == {5}
        assert "&lt;5 of 5&gt;</div>" in panel.caption.value
        panel.buttons["Back"].click()
        panel.buttons["Next"].click()
        assert panel.widget.drawn[-1] == (5, 5) and panel.work is None

    asyncio.run(drag())


def test_a_live_widget_pauses_steps_resumes_and_resets():
    async def play():
        panel = Panel(LiveCounter(to=4))
        panel.buttons["Train"].click()
        assert panel.buttons["Train"].description == "Pause"
        panel.buttons["Train"].click()
        await asyncio.sleep(0.1)
        assert panel.latest == (1, 4)
        panel.buttons["Step"].click()
        assert panel.latest == (2, 4)
        panel.buttons["Train"].click()
        await finish(panel)
        assert panel.latest == (4, 4) and panel.buttons["Train"].description == "Train"
        panel.buttons["Reset"].click()
        await asyncio.sleep(0.1)
        assert panel.latest == (1, 4)

    asyncio.run(play())


def test_a_prepared_picture_is_the_first_frame_or_the_kept_result():
    panel = Panel(Counter(to=3))
    wanted, delivery = panel.preparer.wanted, panel.preparer.delivery
    panel.inputs["to"].value = 4
    for wanted.value, words in [("8-0", "&lt;1 of 9&gt;"), ("2-0", "&lt;3 of 3&gt;")]:
        assert f'data-prepared="{wanted.value}"' in delivery.value and words in delivery.value
    assert panel.words == "<4 of 4>" and len(panel.results) == 2
    for wanted.value in ["", "999-0", "1", '"><b>']:
        assert delivery.value == ""


def test_a_parcel_holds_several_quick_pictures_or_one_slow_one(monkeypatch):
    def parcel(keys):
        panel.preparer.wanted.value = keys
        return re.findall('data-prepared="(.*?)"', panel.preparer.delivery.value)

    panel = Panel(Number())
    assert parcel("1-1 2-1 3-1") == ["1-1"]
    monkeypatch.setattr(time, "perf_counter", lambda: 0.0)  # however busy this machine is
    assert parcel("1-0 999-0 2-0") == ["1-0", "2-0"]
    assert parcel("3-0 4-0 5-0 6-0 7-0 8-0") == ["3-0", "4-0", "5-0", "6-0"]


def test_moves_to_prepared_pictures_are_answered_together_and_any_other_at_once():
    async def drag():
        panel = await prepared(Number(), 2, 3, 4)
        slider = panel.inputs["to"]
        slider.value = 2
        slider.value = 3
        assert panel.widget.drawn == []
        await asyncio.sleep(2 * FRAME_SECONDS)
        assert panel.widget.drawn == [(3, 3)]
        slider.value = 4
        slider.value = 9
        assert panel.widget.drawn == [(3, 3), (9, 9)]
        slider.value = 2
        panel.close()
        await asyncio.sleep(2 * FRAME_SECONDS)
        assert panel.widget.drawn == [(3, 3), (9, 9)]

    asyncio.run(drag())


def test_a_move_to_a_prepared_picture_is_not_given_the_result_of_the_move_before():
    async def drag():
        panel = await prepared(Number(), 3)
        panel.choose({"to": 9, "delay": 0.005})
        assert panel.work  # it took more than a slice, so its result is not yet kept
        panel.choose({"to": 3, "delay": 0})
        await asyncio.sleep(2 * FRAME_SECONDS)
        assert panel.widget.drawn[-1] == (3, 3)

    asyncio.run(drag())


def test_a_hand_that_never_rests_is_still_answered():
    async def scrub():
        panel = await prepared(Number(), 2, 3)
        for panel.inputs["to"].value in [2, 3] * 8:
            await asyncio.sleep(FRAME_SECONDS / 4)
        assert len(panel.widget.drawn) >= 2

    asyncio.run(scrub())


def test_training_starts_at_once_although_its_first_frame_was_prepared():
    async def move():
        panel = await prepared(Counter(), 5)
        panel.inputs["to"].value = 5
        assert panel.widget.drawn == [(1, 5)]

    asyncio.run(move())


def test_preparing_waits_for_a_running_cell_and_skips_what_is_no_longer_wanted():
    async def cell():
        panel = Panel(Counter())
        panel.widget.drawn = []
        for key in ("4-0", "5-0"):
            request = threading.Thread(target=setattr, args=(panel.preparer.wanted, "value", key))
            request.start()
            request.join()
        assert panel.widget.drawn == []
        await asyncio.sleep(0)
        assert panel.widget.drawn == [(1, 6)]
        panel.preparer.wanted.value = "6-0"
        panel.close()
        await asyncio.sleep(0)
        assert panel.widget.drawn == [(1, 6)]

    asyncio.run(cell())


def test_kept_results_are_bounded():
    panel = Panel(Counter())
    for to in range(1, KEPT_RESULTS + 10):
        panel.inputs["to"].value = to
    assert len(panel.results) == KEPT_RESULTS


def test_rerunning_a_cell_leaks_nothing(monkeypatch):
    shell = SimpleNamespace(execution_count=0, parent_header={"metadata": {"cellId": "a"}})
    monkeypatch.setattr(output, "get_ipython", lambda: shell)
    figures, counts = [], set()
    for shell.execution_count in range(3):
        widget = Counter()
        output.display_widget(widget)
        figures.append(weakref.ref(widget.picture.fig))
        alive = sum(type(each) is ipw.Layout and bool(each.comm) for each in gc.get_objects())
        counts.add((alive, threading.active_count()))
    gc.collect()
    assert len(counts) == 1
    assert [figure() is None for figure in figures] == [True, True, False]


def test_a_preset_sets_what_any_preset_names_and_nothing_else():
    class WithPresets(Counter):
        presets = {"Far": {"to": 9}, "Start": {}}

    panel = Panel(WithPresets(to=2))
    panel.inputs["delay"].value = 0.005
    for label, to in [("Far", 9), ("Start", 2)]:
        panel.buttons[label].click()
        assert panel.setting == {"to": to, "delay": 0.005}


def test_a_setting_that_no_control_offers_is_refused():
    with pytest.raises(ValueError, match="choose from"):
        Counter(delay=1)
