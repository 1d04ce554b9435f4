"""Drives the real controls of every widget. Select a lecture's with `-k penalties`."""

import html
from itertools import islice

import numpy as np
import pytest

from goodfit.widgets import catalog
from goodfit.widgets.shared import browser
from goodfit.widgets.shared.panel import Panel

pytestmark = pytest.mark.filterwarnings("error")
WIDGETS = catalog()


@pytest.mark.parametrize("name", WIDGETS)
@pytest.mark.sweep
def test_every_control_works_at_its_ends_and_in_combinations(name):
    widget = WIDGETS[name]()
    if widget.live:  # whole runs can take a minute, so its lecture's tests follow those
        progress = widget.progress
        widget.progress = lambda **setting: islice(progress(**setting), 4)
    assert len(widget.alt.split()) >= 8
    panel = Panel(widget)

    def seen():
        assert panel.image.value and panel.words, panel.setting
        assert not {"nan", "inf", "nan%", "inf%", "-inf"} & {
            word.strip(".,;:()") for word in panel.words.split()
        }, f"explain the divergence at {panel.setting}: {panel.words}"
        return jpeg(panel.image.value), panel.words, panel.listing.value

    first = seen()
    for key, control in widget.controls.items():
        assert panel.inputs[key].description
        outcomes = {first}
        for value in (control.values[0], control.values[-1]):
            panel.inputs[key].value = value
            outcomes.add(seen())
        panel.inputs[key].value = widget.start[key]
        assert seen() == first, f"moving {key} and back leaves a trace"
        if len(outcomes) == 1:  # it may matter only beside another, as a penalty does beside λ
            assert matters_somewhere(widget, key), f"{key} changes nothing"

    rng = np.random.default_rng(0)
    for _ in range(3):
        panel.choose(random_setting(widget, rng))
        seen()
    now, ahead = seen(), random_setting(widget, rng)
    panel.preparer.wanted.value = browser.key_of(widget, ahead)
    assert seen() == now
    words = widget.draw(panel.latest)
    assert (jpeg(widget.picture.url(widget.photo)), words) == now[:2], "preparing leaves a trace"
    if not widget.trains():
        panel.choose(ahead)
        picture, words, _ = seen()
        assert f'{picture.decode()}">{html.escape(words)}<' in panel.preparer.delivery.value
    for button in panel.buttons.values():
        button.click()
        seen()
    panel.close()


@pytest.mark.parametrize("name", WIDGETS)
def test_frames_redraw_only_the_moving_artists(name):
    widget, rng = WIDGETS[name](), np.random.default_rng(1)
    picture = widget.picture
    for _ in range(4):
        with np.errstate(all="ignore"):
            widget.draw(next(widget.progress(**random_setting(widget, rng))))
            picture.paint()
    assert picture.full_redraws == 1, "draw() changes a limit, a title or an unlisted artist"


def jpeg(url):
    """A data URL without its head, which names the setting and so always differs."""
    return bytes(url).partition(b",")[2]


def random_setting(widget, rng):
    return {key: c.values[rng.integers(len(c.values))] for key, c in widget.controls.items()}


def matters_somewhere(widget, key):
    rng, values = np.random.default_rng(2), widget.controls[key].values
    for _ in range(8):
        setting = random_setting(widget, rng)
        others = [value for value in values if value != setting[key]]
        if widget.png(**setting) != widget.png(**setting | {key: others[-1]}):
            return True
    return False
