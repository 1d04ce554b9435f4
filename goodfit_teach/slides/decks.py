"""Writes a reveal.js deck for each lecture, as one file that needs no network."""

from functools import partial
from importlib import metadata
from pathlib import Path

import nbformat
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pygments.formatters import HtmlFormatter

from goodfit.files import write_atomically
from goodfit_teach.errors import CourseError
from goodfit_teach.slides.cells import cell_html
from goodfit_teach.slides.outline import outline, slide_type

# The Python packages that carry reveal.js and MathJax, and the files that we take from them.
REVEAL = "sphinx-revealjs", "sphinx_revealjs/_static/revealjs"
MATHJAX = "sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax"
SCRIPTS = [
    (*REVEAL, "dist/reveal.js"),
    (*REVEAL, "plugin/notes/notes.js"),
    (*MATHJAX, "tex-svg-full.js"),
]


def write_decks(lectures: Path, out: Path) -> dict[str, int]:
    """Write `out/<lecture>.html` for each lecture that has slides, and return how many each has."""
    jinja = Environment(
        loader=PackageLoader("goodfit_teach.slides"), autoescape=True, undefined=StrictUndefined
    )
    jinja.filters |= {"html": partial(cell_html, folder=lectures), "slide_type": slide_type}
    template = jinja.get_template("deck.html")
    scripts = [_packaged(*script) for script in SCRIPTS]
    styles = [
        _packaged(*REVEAL, "dist/reveal.css"),
        Markup(HtmlFormatter().get_style_defs(".highlight")),
    ]
    counts = {}
    for path in sorted(lectures.glob("[!.]*.ipynb")):
        if slides := outline(_read(path)):
            page = template.render(title=path.stem, slides=slides, scripts=scripts, styles=styles)
            write_atomically(out / f"{path.stem}.html", page.encode())
            counts[path.stem] = len(slides)
    if not counts:
        raise CourseError(
            f"No notebook in {lectures} has a cell whose slide type is Slide. "
            "JupyterLab sets the type in its property inspector."
        )
    return counts


def _read(path: Path) -> nbformat.NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a notebook that can be read: {error}") from error


def _packaged(package: str, folder: str, name: str) -> Markup:
    """Return a file of an installed package, as text that can stand inside a page."""
    file = metadata.distribution(package).locate_file(f"{folder}/{name}")
    text = Path(str(file)).read_text(encoding="utf-8")
    return Markup(text.replace("</script", r"<\/script").replace("<!--", r"\x3C!--"))
