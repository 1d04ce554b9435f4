"""Every widget from control to paint in Chromium, beside `interact` drawing the same figure."""

import argparse
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import nbformat
from playwright.sync_api import Page

from benchmarks.tables import duration, print_table
from benchmarks.widget_cells import LOG
from goodfit.widgets import Slider, Widget, catalog
from tests.browser import chromium, jupyterlab, open_notebook, run_all

ROOT = Path(__file__).parent.parent
OURS = "with_goodfit"
REST_SECONDS = 0.12  # between moves, so that none waits for the one before
AIMING_SECONDS = (0.15, 0.3)  # from the pointer's arrival on a control to the move
SUDDEN_MOVES = 3  # are made again with no pointer on the control, so that nothing is prepared

SET_CELL = """source =>
    jupyterapp.shell.currentWidget.content.model.cells.get(0).sharedModel.setSource(source)"""
# Chromium reports when each new picture of an element marked `elementtiming` reached the screen.
# The start of the animation frame that finds it loaded comes earlier, and is noted too.
WATCH = """panel => {
    const since = time => (time - window.moved) / 1000;
    const poll = image => requestAnimationFrame(() =>
        image.complete ? window.framed ??= since(performance.now()) : poll(image));
    let source = panel.querySelector("img").src;
    const notice = () => {
        const image = panel.querySelector("img");
        image?.setAttribute("elementtiming", "picture");
        if (!image || image.src === source) return;
        source = image.src;
        poll(image);
    };
    notice();
    const changes = {subtree: true, childList: true, attributeFilter: ["src"]};
    new MutationObserver(notice).observe(panel, changes);
    window.watcher ??= new PerformanceObserver(entries => {
        for (const {renderTime} of entries.getEntries())
            if (renderTime > window.moved) window.paints.push(since(renderTime));
    });
    watcher.observe({type: "element"});
}"""
MOVE = """(panel, [number, index]) => {
    const control = panel.querySelector(`.goodfit-control-${number}`);
    const slider = control.querySelector(".noUi-target"), list = control.querySelector("select");
    window.paints = [];
    window.framed = null;
    window.moved = performance.now();
    if (slider) return void slider.noUiSlider.set(index);
    if (!list) return control.querySelector("input").click();
    list.selectedIndex = index;
    list.dispatchEvent(new Event("change", {bubbles: true}));
}"""
LAST_PAINTS = """async rest => {
    for (let seen = -1; seen < paints.length; ) {
        seen = paints.length;
        await new Promise(wake => setTimeout(wake, 1000 * rest));
    }
    return paints;
}"""


class Move(NamedTuple):
    control: int  # its number
    to: int  # a position
    aiming: float  # seconds for which the pointer rests on the control first, if it comes at all


class Answer(NamedTuple):
    first: float  # seconds from the move until the first new picture is on the screen
    framed: float  # until the frame that will show it starts
    final: float
    computing: float


def walk(kind: type[Widget], count: int, rng: random.Random) -> list[Move]:
    """Short moves, mostly of sliders, that never come back to a setting whose result is kept."""
    controls = list(kind.controls.values())
    at = tuple(control.values.index(control.default) for control in controls)
    seen, moves = {at}, list[Move]()
    while len(moves) < count:
        fresh = [
            (number, to)
            for number, control in enumerate(controls)
            for index in range(max(at[number] - 3, 0), min(at[number] + 4, len(control.values)))
            if (to := (*at[:number], index, *at[number + 1 :])) not in seen
        ]
        if not fresh:
            break
        weights = [3 if isinstance(controls[number], Slider) else 1 for number, _ in fresh]
        ((number, at),) = rng.choices(fresh, weights)
        seen.add(at)
        moves.append(Move(number, at[number], rng.uniform(*AIMING_SECONDS)))
    return moves


def answers(page: Page, log: Path, way: str, name: str, moves: list[Move]) -> list[Answer]:
    page.mouse.move(0, 0)
    page.evaluate(SET_CELL, f"from benchmarks.widget_cells import {way}\n{way}({name!r})")
    run_all(page)
    panel = page.locator(".goodfit-live" if way == OURS else ".widget-interact")
    panel.locator("img").wait_for()
    panel.locator("img").scroll_into_view_if_needed()
    panel.evaluate(WATCH)
    time.sleep(2 * REST_SECONDS)
    more_may_come = REST_SECONDS if way == OURS and catalog()[name].trains() else REST_SECONDS / 3
    found = []
    for move in moves:
        if move.aiming:
            panel.locator(f".goodfit-control-{move.control}").hover(force=True)
            time.sleep(move.aiming)
        log.write_bytes(b"")
        panel.evaluate(MOVE, [move.control, move.to])
        time.sleep(REST_SECONDS)  # asking the page for news would slow it
        deadline = time.monotonic() + 120
        while not (log.stat().st_size and page.evaluate("paints.length")):
            if time.monotonic() > deadline:
                raise RuntimeError(f"{name} {way} did not answer {move}")
            time.sleep(0.05)
        paints = page.evaluate(LAST_PAINTS, more_may_come)
        computing = float(log.read_bytes().split()[-1])
        found.append(Answer(paints[0], page.evaluate("framed"), paints[-1], computing))
    return found


def ratio(ours: list[float], theirs: list[float]) -> str:
    return f"{median(theirs) / median(ours):.1f}×"


def brief(ours: list[float], theirs: list[float]) -> str:
    return f"{duration(median(ours))}, {ratio(ours, theirs)}"


def row(name: str, ours: list[float], theirs: list[float]) -> list[str]:
    times = map(duration, [median(ours), max(ours), median(theirs), max(theirs)])
    return [name, str(len(ours)), *times, ratio(ours, theirs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only widgets with one of these in their name")
    parser.add_argument("--moves", type=int, default=7, help="fewer where a widget trains")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--tuned", action="store_true", help="`interact` does not trim margins")
    options = parser.parse_args()
    peer = "with_tuned_interact" if options.tuned else "with_interact"
    chosen = {n: k for n, k in catalog().items() if any(w in n for w in options.names or [""])}
    if not chosen:
        parser.error(f"the widgets are {', '.join(catalog())}")
    finals = []

    def first_frames(page: Page, log: Path) -> Iterator[list[str]]:
        for name, kind in chosen.items():
            count = (options.moves + 1) // 2 if kind.trains() else options.moves
            moves = walk(kind, count, random.Random(f"{options.seed} {name}"))
            ours, theirs = ways = [answers(page, log, way, name, moves) for way in (OURS, peer)]
            sudden = [move._replace(aiming=0) for move in moves[:SUDDEN_MOVES]]
            unprepared = [a.first for a in answers(page, log, OURS, name, sudden)]
            if trains := kind.trains():
                finals.append(
                    row(name + " (paced)" * kind.live, *([a.final for a in way] for way in ways))
                )
                name = f"{name} (first frame)"
            # Our first frame is not of the finished run, so `interact` is let off its training.
            drawing = [a.first - trains * a.computing for a in theirs]
            framed = [a.framed - trains * a.computing for a in theirs]
            yield [
                *row(name, [a.first for a in ours], drawing),
                brief(unprepared, drawing),
                brief([a.framed for a in ours], framed),
            ]

    columns = ["Widget", "Moves", "Median", "Worst", "`interact` median", "Worst", "Ratio"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    with tempfile.TemporaryDirectory() as folder:
        nbformat.write(notebook, Path(folder, "widgets.ipynb"))
        with jupyterlab(folder, env={"PYTHONPATH": str(ROOT)}) as lab, chromium() as page:
            open_notebook(page, lab, "widgets.ipynb")
            rows = first_frames(page, Path(folder, LOG))
            print_table("widgets", [*columns, "Not prepared", "At frame start"], rows)
    print_table("widgets-final", columns, finals)


if __name__ == "__main__":
    main()
