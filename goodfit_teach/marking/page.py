"""The marking page as one file, which needs no network but its own server, if it has one."""

import secrets
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from goodfit_teach.marking.changes import LONGEST_TEXT
from goodfit_teach.marking.session import Session
from goodfit_teach.notebooks.master import Json
from goodfit_teach.store.formats import FORMAT

# They share one scope, and each uses only what those before it define.
SCRIPTS = ["outbox.js", "marks.js", "link.js", "queue.js", "view.js", "dialogs.js", "actions.js"]


def render_page(session: Session, settings: Json) -> bytes:
    """Renders the page. `settings` has `headers` for its server, or else the `pack` to mark."""
    loader = ChoiceLoader([PackageLoader(f"goodfit_teach.{part}") for part in ("marking", "text")])
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    folder = files("goodfit_teach.marking") / "templates"
    identity = {"format": FORMAT, "course": session.id, "assignment": session.assignment}
    page = jinja.get_template("page.html").render(
        assignment=session.assignment,
        settings=settings | {"identity": identity},
        longest_text=LONGEST_TEXT,
        nonce=secrets.token_urlsafe(),
        script="\n".join((folder / name).read_text(encoding="utf-8") for name in SCRIPTS),
    )
    return page.encode()
