"""Reads a question's tables, code and figure, as a student would."""

import re

import numpy as np

from tests.questions.solving import numbers


def cells(prompt):
    """Return the rows of the prompt's table as lists of text, the header first."""
    lines = [line for line in prompt.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def grid(prompt):
    """Return the table's numbers, without its header and its first column."""
    return np.array([[numbers(cell)[0] for cell in row[1:]] for row in cells(prompt)[1:]])


def after(words, text):
    """Return the first number that follows these words."""
    return numbers(text[text.index(words) + len(words) :])[0]


def code(prompt):
    return re.search(r"```python\n(.*?)```", prompt, re.DOTALL)[1]


def curves(ax):
    """Return the heights of each labelled line."""
    return {line.get_label(): np.asarray(line.get_ydata()) for line in ax.lines}


def near(value, within=0.0, share=0.0):
    """Judge an option by whether its first number is this value."""
    return lambda text: abs(numbers(text)[0] - value) <= within + share * abs(value) + 1e-9
