"""`goodfit release` and `goodfit collect`, through the exchange."""

from copy import deepcopy

from goodfit_teach.exchange import actions
from goodfit_teach.exchange.folders import SERVES_STUDENTS
from goodfit_teach.grades.schedule import describe, read_due_date, set_due_date
from goodfit_teach.intake.summary import Collected
from goodfit_teach.store.attempts import read_history, read_timestamp
from goodfit_teach.store.course import Course
from goodfit_teach.store.lookups import load_deadline, load_people


def release(course: Course, assignment: str, when: str | None) -> list[str]:
    """Builds an assignment, sets its due date and publishes it."""
    # Slow to import, and collecting needs neither.
    from goodfit_teach.authoring.build import build, build_if_stale
    from goodfit_teach.sandbox.guest.confinement import unavailable

    deadline = load_deadline(course, assignment)
    if when is not None:
        read_due_date(when, deadline)  # A slip in it is refused before anything is built.
    if unavailable():
        build_if_stale(course, assignment)
    else:  # The work may be graded here, so the hidden checks are verified here.
        build(course, assignment)
    if when is not None:
        deadline = set_due_date(course, assignment, when)
    actions.run(course, "ReleaseAssignment", assignment)
    lines = [f"Released {assignment}.", *describe(deadline)]
    if not SERVES_STUDENTS:
        lines.append(
            "Students cannot fetch from Windows. "
            f"Give them `goodfit handout FILE.zip --through {assignment}`."
        )
    return lines


def collect_exchange(course: Course, assignment: str) -> Collected:
    """Collects with the course's plugin. Any plugin will do, so the folders say what changed."""

    def state() -> dict[str, object]:
        return {
            student: (
                read_timestamp(course.submitted(student, assignment)),
                read_history(course, assignment, student).current,
            )
            for student in course.submitters(assignment)
        }

    people, before = load_people(course), state()
    config = deepcopy(course.config)
    config.ExchangeCollect.update = True
    plugin = actions.run(Course(course.root, config), "Collect", assignment)
    collected = Collected(assignment, "the exchange")
    collected.notes += plugin.collected.notes if hasattr(plugin, "collected") else []
    for student, now in state().items():
        if student in before:
            collected.add(student, "unchanged" if now == before[student] else "replaced")
        else:
            collected.add(student, "new")
    collected.compare_with_roster(course, people)
    if not collected.outcomes:
        collected.notes.append(
            f"If the work came through an LMS, run `goodfit collect {assignment} DOWNLOAD.zip`."
        )
    return collected
