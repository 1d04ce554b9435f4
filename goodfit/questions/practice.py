"""Endless practice in a lecture: a new question at each press, marked at once."""

from collections.abc import Callable
from functools import partial
from urllib.parse import quote

import ipywidgets as ipw
import numpy as np
from IPython.display import Markdown, display

from goodfit import plots
from goodfit.questions import record
from goodfit.questions.bank import generators
from goodfit.questions.question import Drawn, Generator
from goodfit.widgets.shared.output import display_with_still

LETTERS = "ABCD"
STILL = "Practice questions, with new numbers each time."


class Practice:
    """End a cell with `Practice(6)` to practise lecture 6, or to review it with those before it.

    Without a `seed`, the questions differ every time.
    """

    def __init__(self, lecture: int, seed: int | None = None) -> None:
        self.lecture, self.seed = lecture, seed
        numbers = {generator.number for generator in generators()}
        if lecture not in numbers:
            raise ValueError(
                f"There are no questions on lecture {lecture!r}. "
                f"Give a number from {min(numbers)} to {max(numbers)}."
            )

    def _ipython_display_(self) -> None:
        panel = PracticePanel(self.lecture, np.random.default_rng(self.seed))
        display_with_still(panel.box, "Practice", STILL)


class PracticePanel:
    """The buttons, the question and its explanation. Nothing is drawn until the first press."""

    def __init__(self, lecture: int, rng: np.random.Generator) -> None:
        self.lecture, self.rng = lecture, rng
        self.asked: list[str] = []
        self.marks: list[bool] = []
        self.open: Drawn | None = None  # the question that waits for an answer
        # Output areas give Markdown to the notebook's own renderer, with its maths and its links.
        self.question, self.explanation = ipw.Output(), ipw.Output()
        self.letters = [_button(x, partial(self.mark, i)) for i, x in enumerate(LETTERS)]
        self.choices = ipw.HBox(
            [ipw.Label("Your answer:"), *self.letters], layout={"display": "none"}
        )
        self.tally = ipw.Label()
        buttons = [_button("New question", self.ask_new)]
        if lecture:
            buttons.append(_button(f"Mixed review of lectures 0 to {lecture}", self.ask_review))
        # The buttons are on top, so that they stay under the pointer as the questions change.
        top = ipw.Box([*buttons, self.tally], layout={"flex_flow": "row wrap"})
        parts = [top, self.question, self.choices, self.explanation]
        self.box = ipw.VBox(parts, layout={"max_width": "840px"}).add_class("goodfit-live")

    def ask_new(self) -> None:
        own = [generator for generator in generators() if generator.number == self.lecture]
        self._ask(record.least_asked(self.rng, self._not_last(own), self.asked))

    def ask_review(self) -> None:
        so_far = [generator for generator in generators() if generator.number <= self.lecture]
        self._ask(record.to_review(self.rng, self._not_last(so_far), record.answers()))

    def mark(self, chosen: int) -> None:
        drawn, self.open = self.open, None
        if drawn is None:  # a second click, made before the buttons were disabled
            return
        right = chosen == drawn.answer
        self.marks.append(right)
        for button in self.letters:
            button.disabled = True
        self.letters[chosen].button_style = "danger"
        self.letters[drawn.answer].button_style = "success"
        self.tally.value = f"{sum(self.marks)} of {len(self.marks)} right"
        words = _explanation(drawn, chosen)
        try:
            record.remember(drawn.generator.name, right)
        except OSError as error:
            words += f"\n\n*The mixed review will not remember this answer: {error.strerror}.*"
        with self.explanation:
            display(Markdown(words))

    def _not_last(self, choices: list[Generator]) -> list[Generator]:
        return [choice for choice in choices if [choice.name] != self.asked[-1:]] or choices

    def _ask(self, generator: Generator) -> None:
        self.open = drawn = generator.draw(self.rng)
        self.asked.append(generator.name)
        question = drawn.question
        options = [f"- **{x}.** {o.text}" for x, o in zip(LETTERS, drawn.options, strict=True)]
        self.explanation.clear_output()
        self.question.clear_output(wait=True)
        with self.question:
            display(Markdown(question.prompt))
            if question.figure:
                plots.show(question.figure, question.alt)
            display(Markdown("\n".join(options)))
        for button in self.letters:
            button.disabled, button.button_style = False, ""
        self.choices.layout.display = None


def _explanation(drawn: Drawn, chosen: int) -> str:
    """Return the verdict, the reasons and a link to the section to reread, as Markdown."""
    generator, answer, why = drawn.generator, LETTERS[drawn.answer], drawn.question.right.why
    if chosen == drawn.answer:
        parts = [f"**Right, it is {answer}.** {why}"]
    else:
        parts = [
            f"**Not {LETTERS[chosen]}.** {drawn.options[chosen].why}",
            f"**The answer is {answer}.** {why}",
        ]
    address = f"{generator.lecture}.ipynb#{quote(generator.section.replace(' ', '-'), safe=':,')}"
    parts.append(f"To reread: [{generator.section}]({address}), in lecture {generator.number}.")
    return "\n\n".join(parts)


def _button(label: str, action: Callable[[], None]) -> ipw.Button:
    button = ipw.Button(description=label, layout={"width": "auto", "min_width": "48px"})
    button.on_click(lambda _: action())
    return button
