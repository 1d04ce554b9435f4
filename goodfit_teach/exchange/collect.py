"""Taking in what students have submitted to the exchange."""

import hashlib
import os
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from nbgrader.exchange import default
from nbgrader.utils import parse_utc

from goodfit_teach.errors import CourseError
from goodfit_teach.exchange.base import Exchange
from goodfit_teach.exchange.keys import user_name
from goodfit_teach.exchange.submission import Contents, read_submission
from goodfit_teach.intake.summary import Collected
from goodfit_teach.store.attempts import Attempt, Stored, exchange_times, store_attempt
from goodfit_teach.store.course import Course
from goodfit_teach.text.terminal import printable

NAME = re.compile(r"(?P<student>[^+]+)\+(?P<assignment>[^+]+)\+(?P<time>.+?)(\+[\w-]{12})?")
# Between the click on Submit and the last byte written.
COPYING = timedelta(seconds=5)
MAX_ATTEMPTS = 200


@dataclass(frozen=True, order=True)
class Deposit:
    stated_time: datetime
    name: str
    student: str


class Collect(Exchange, default.ExchangeCollect):
    """Stores every attempt; the latest counts. After `start`, `collected` says what happened."""

    times: dict[str, str]

    def init_src(self) -> None:
        if self.before_duedate:
            self.fail("The latest submission always counts. Set a late policy for late work.")
        self.folders.lay_out()
        self.inbound = self.folders.course / "inbound"
        self.instructors = {os.geteuid(), self.inbound.stat().st_uid}
        self.course = Course.of(self.coursedir, self.config)
        assignment = self.course.require(self.coursedir.assignment_id)
        self.collected = Collected(assignment, "the exchange")

    def copy_files(self) -> None:
        collected = self.collected
        with self.course.lock(), exchange_times(self.course, collected.assignment) as self.times:
            for student, deposits in sorted(self.deposits().items()):
                self.collect_student(student, sorted(deposits))
            if resubmitted := collected.resubmitted():
                from goodfit_teach.grades.editing import refresh  # Not needed on a student's side.

                refresh(self.course, collected.assignment, resubmitted)
        self.log.info("%s", collected.headline())
        for line in collected.notes:
            self.log.warning("%s", printable(line))

    def deposits(self) -> dict[str, list[Deposit]]:
        """Lists this assignment's deposits, by the student who made them."""
        others = set(self.course.assignments()) - {self.collected.assignment}
        excluded = self.coursedir.student_id_exclude.split(",")
        found = defaultdict(list)
        for name in sorted(path.name for path in self.inbound.iterdir()):
            parts = NAME.fullmatch(name)
            if name.startswith(".") or (parts and parts["assignment"] in others):
                continue  # Still being written, or for another day.
            try:
                deposit = self.deposit(name, parts)
            except CourseError as error:
                self.leave_out(f"{name}: {error}.")
                continue
            if self.coursedir.student_id in ("", "*", deposit.student):
                found[deposit.student].append(deposit)
        return {student: deposits for student, deposits in found.items() if student not in excluded}

    def deposit(self, name: str, parts: re.Match[str] | None) -> Deposit:
        try:
            owner = (self.inbound / name).lstat().st_uid
        except FileNotFoundError as error:
            raise CourseError("it was removed a moment ago") from error
        if parts is None:
            raise CourseError(f"it is not named like a submission (owner: {user_name(owner)})")
        if parts["assignment"] != self.collected.assignment:
            raise CourseError(f"the course has no assignment {parts['assignment']}")
        try:
            time = parse_utc(parts["time"]).replace(tzinfo=UTC)
        except (ValueError, OverflowError) as error:
            raise CourseError("its name holds no time") from error
        student = self.submitter(owner, parts["student"])
        if student != parts["student"]:
            self.collected.notes.append(
                f"{name} was put there by {student}, and is taken as theirs."
            )
        return Deposit(time, name, student)

    def submitter(self, owner: int, stated: str) -> str:
        """Returns whose work a deposit is: its owner's, but the instructor hands in for anyone."""
        if owner in self.instructors or not self.check_owner:
            return stated
        if name := user_name(owner):
            return name
        raise CourseError(f"its owner, user {owner}, has no name on this machine")

    def collect_student(self, student: str, deposits: list[Deposit]) -> None:
        if len(deposits) > MAX_ATTEMPTS:
            self.leave_out(f"the attempts of {student} before the last {MAX_ATTEMPTS}.")
        for deposit in deposits[-MAX_ATTEMPTS:]:
            try:
                self.collected.add(student, self.collect_deposit(deposit))
            except CourseError as error:
                self.leave_out(f"{deposit.name}: {str(error).rstrip('.')}.")

    def leave_out(self, cause: str) -> None:
        self.collected.notes.append(f"Not collected: {cause}")

    def collect_deposit(self, deposit: Deposit) -> Stored:
        ignore = [*self.coursedir.ignore, "submission_secret.txt"]
        work = read_submission(self.inbound / deposit.name, ignore, self.coursedir.max_dir_size)
        if self.submitter(work.owner, deposit.student) != deposit.student:
            raise CourseError("it changed hands while it was read")
        for name in work.left_out:
            self.leave_out(f"{name} in {deposit.name}.")
        attempt = Attempt(self.time_of(deposit, work))
        assignment = self.collected.assignment
        return store_attempt(self.course, assignment, deposit.student, work.files, attempt)

    def time_of(self, deposit: Deposit, work: Contents) -> datetime:
        """Returns the time in its name if the file system bears it out, or else its last change."""
        if work.owner in self.instructors:
            return deposit.stated_time
        content = [(name, hashlib.sha256(work.files[name]).digest()) for name in sorted(work.files)]
        key = hashlib.sha256(ascii((deposit.student, deposit.name, content)).encode()).hexdigest()
        if key not in self.times:
            changed = datetime.fromtimestamp(work.changed, UTC)
            borne_out = abs(changed - deposit.stated_time) <= COPYING
            self.times[key] = (deposit.stated_time if borne_out else changed).isoformat()
        time = datetime.fromisoformat(self.times[key])
        if time != deposit.stated_time:
            self.collected.notes.append(
                f"{deposit.name} was last changed at {time:%Y-%m-%d %H:%M:%S} UTC: that counts."
            )
        return time
