"""The exchange as goodfit's commands use it: whichever plugins the course has configured."""

import logging
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from goodfit_teach.errors import CourseError
from goodfit_teach.store.course import Course

# A refusal is logged as critical and then raised, and once is enough.
LOG = logging.getLogger(__name__)
LOG.addFilter(lambda record: record.levelno < logging.CRITICAL)


def run(course: Course, action: str, assignment: str, student: str = "*") -> Any:
    """Runs one of ExchangeFactory's actions, such as "Collect", and returns its plugin."""
    directory = CourseDirectory(
        config=course.config, root=str(course.root), assignment_id=assignment, student_id=student
    )
    plugin = getattr(ExchangeFactory(config=course.config), action)(
        coursedir=directory,
        authenticator=Authenticator(config=course.config),
        config=course.config,
        log=LOG,
    )
    try:
        plugin.start()
    except ExchangeError as error:
        raise CourseError(str(error)) from error
    return plugin
