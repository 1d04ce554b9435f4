"""A student's nbgrader: the shared exchange, and nothing of the course folder."""

import tomllib
from pathlib import Path

from goodfit_teach.exchange.plugins import use_exchange

c = get_config()  # type: ignore[name-defined]  # noqa: F821
settings = Path(__file__).resolve().parent.with_name("hub.toml").read_text(encoding="utf-8")

use_exchange(c)
c.CourseDirectory.course_id = "goodfit"
c.Exchange.root = tomllib.loads(settings)["exchange"]
c.Exchange.assignment_dir = str(Path.home() / "work")
