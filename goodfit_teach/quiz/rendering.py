"""A question's Markdown as HTML, for paper and for an LMS, and its figure as a PNG."""

import html
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from goodfit import plots
from goodfit_teach.text.prose import course_prose, parser

DOTS_PER_INCH, CSS_PIXELS_PER_INCH = 150, 96
# Canvas drops style sheets and keeps these properties, and neither LMS rules a plain table.
TABLE_STYLE = "border-collapse: collapse; margin: 0.5em 0;"
CELL_STYLE = "border: 1px solid #999; padding: 0.2em 0.6em;"
CELL = re.compile(r'<(t[dh])(?: style="([^"]*)")?>')


@dataclass(frozen=True)
class Text:
    """The same HTML twice: with MathML, and with TeX that the LMS's own MathJax typesets."""

    paper: str
    lms: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int
    alt: str


def lms_parser() -> MarkdownIt:
    """Both Canvas and Moodle load MathJax on seeing these delimiters, and take no single dollar."""

    def between(left: str, right: str) -> Any:
        return lambda _, tokens, index, *rest: left + html.escape(tokens[index].content) + right

    markdown = parser(trusted=True)
    markdown.add_render_rule("math_inline", between(r"\(", r"\)"))
    markdown.add_render_rule("math_inline_double", between("$$", "$$"))
    for rule in ("math_block", "amsmath"):
        markdown.add_render_rule(rule, between("<p>$$", "$$</p>\n"))
    return markdown


LMS = lms_parser()


@cache
def rendered(markdown: str) -> Text:
    lms = LMS.render(markdown).replace("<table>", f'<table style="{TABLE_STYLE}">')
    return Text(course_prose(markdown), CELL.sub(rf'<\1 style="{CELL_STYLE} \2">', lms))


def picture(figure: Figure, alt: str) -> Picture:
    """Keeps a figure's pixels and nothing else: no label or metadata can give an answer away."""
    figure.set_dpi(DOTS_PER_INCH)
    FigureCanvasAgg(figure).draw()
    width = round(figure.get_figwidth() * CSS_PIXELS_PER_INCH)
    return Picture(plots.png(plots.pixels(figure)), width, alt)
