"""The roster as an index: which student an id, an e-mail address or a name belongs to."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from sqlalchemy import Connection, bindparam, select

from goodfit_teach.errors import CourseError
from goodfit_teach.store.rows import among
from goodfit_teach.store.schema import KNOWN_STUDENT, STUDENT
from goodfit_teach.text.wording import did_you_mean

DETAILS = ("first_name", "last_name", "email", "lms_user_id")
NAME_PUNCTUATION = set(" _-.,;'\"()[]+/\xa0\xb7\u2010\u2013\u2019\u3000\u30fb\uff0c")

# Kinds are kept apart because one student's Canvas id may be another's student number.
Kind = Literal["login", "number", "email", "lms", "participant", "brightspace"]
Key = tuple[str, str]


def key(kind: Kind, value: str) -> Key:
    return kind, unicodedata.normalize("NFC", value).casefold()


def squashed(name: str) -> str:
    """Strips a name as an LMS's file names do: "O'Néil, Ann" gives "oneilann"."""
    return "".join(filter(_spells, unicodedata.normalize("NFKD", name).casefold()))


def _spells(c: str) -> bool:
    """Accents do not count, but the vowel signs of Hindi or Thai and the voicing of kana do."""
    return c.isalnum() or (unicodedata.category(c)[0] == "M" and "\u0900" <= c <= "\u309a")


def _scars(name: str) -> set[str]:
    """Returns the characters that may stand where a letter was lost, as in "Ren? Roy"."""
    odd = {c for c in name if unicodedata.category(c)[0] not in "LM" and not c.isdecimal()}
    return odd - NAME_PUNCTUATION


@dataclass
class Person:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    aliases: set[Key] = field(default_factory=set)  # what nbgrader's table has no column for

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def keys(self) -> set[Key]:
        own = {key("email", self.email if "@" in self.email else ""), key("lms", self.lms_user_id)}
        return self.aliases | {(kind, value) for kind, value in own if value}

    @property
    def spellings(self) -> set[str]:
        """The name from each of its words on: "Ann Lee Wu" is "Wu, Ann Lee" or "Lee Wu, Ann"."""
        words = self.name.split()
        return {squashed("".join(words[n:] + words[:n])) for n in range(len(words))} - {""}


class People:
    def __init__(self) -> None:
        self.by_id: dict[str, Person] = {}
        self.dropped: set[str] = set()
        self._by_key: dict[Key, set[str]] = defaultdict(set)
        self._by_name: dict[str, set[str]] = defaultdict(set)

    @classmethod
    def read(cls, db: Connection) -> Self:
        people = cls()
        people.dropped = dropped_students(db)
        aliases = {row.id: row.aliases for row in db.execute(select(KNOWN_STUDENT))}
        for student, *details in db.execute(select(STUDENT)):
            first, last, email, lms_id = (text or "" for text in details)
            known_as = {(kind, value) for kind, value in aliases.get(student, [])}
            people.add(Person(student, first, last, email, lms_id, known_as))
        return people

    def write(self, db: Connection, changed: Iterable[Person] = ()) -> None:
        """Saves everyone's aliases, and adds or updates those who `changed`."""
        enrolled = set(db.scalars(select(STUDENT.c.id)))
        rows = [{"id": p.id} | {d: getattr(p, d) or None for d in DETAILS} for p in changed]
        if new := [row for row in rows if row["id"] not in enrolled]:
            db.execute(STUDENT.insert(), new)
        if old := [row | {"row": row["id"]} for row in rows if row["id"] in enrolled]:
            db.execute(STUDENT.update().where(STUDENT.c.id == bindparam("row")), old)
        remember_students(db, {who.id: sorted(who.aliases) for who in self.by_id.values()})

    def add(self, person: Person) -> None:
        if self.by_id.setdefault(person.id, person) is person:
            for known_as in (*person.keys, ("id", person.id.casefold())):
                self._by_key[known_as].add(person.id)
            for spelling in person.spellings:
                self._by_name[spelling].add(person.id)

    def give_alias(self, student: str, alias: Key) -> None:
        for other in self._by_key[alias]:
            self.by_id[other].aliases.discard(alias)
        self.by_id[student].aliases.add(alias)
        self._by_key[alias] = {student}

    def with_key(self, keys: Iterable[Key]) -> set[str]:
        return set().union(*(self._by_key.get(known_as, ()) for known_as in keys))

    def with_id(self, text: str) -> set[str]:
        """Finds students by their id, or else by login, student number or e-mail address."""
        if text in self.by_id:
            return {text}
        others = key("login", text), key("number", text), key("email", text)
        return self.with_key([("id", others[0][1])]) or self.with_key(others)

    def with_name(self, name: str) -> set[str]:
        """Finds students by their whole name. A damaged name is nobody's."""
        found = self._by_name.get(squashed(name), ())
        return {student for student in found if _scars(name) <= set(self.by_id[student].name)}

    def require(self, text: str) -> str:
        """Returns the id of the student whom the instructor means, or says why there is none."""
        found = sorted(self.with_id(text) or self.with_name(text))
        if len(found) == 1:
            return found[0]
        if found:
            raise CourseError(f"{text!r} could be {' or '.join(found)}. Give the id.")
        if text in self.dropped:
            raise CourseError(f"{text} was dropped. `goodfit roster FILE` brings them back.")
        advice = did_you_mean(text, self.by_id) or "Add them with `goodfit roster FILE`."
        raise CourseError(f"There is no student {text!r} on the roster. {advice}")


def dropped_students(db: Connection, students: Collection[str] | None = None) -> set[str]:
    """Returns those who were on the roster, and whom nbgrader has removed from it since."""
    gone = select(KNOWN_STUDENT.c.id).where(KNOWN_STUDENT.c.id.not_in(select(STUDENT.c.id)))
    return set(db.scalars(among(gone, KNOWN_STUDENT.c.id, students)))


def remember_students(db: Connection, aliases: Mapping[str, list[Any]] | None = None) -> None:
    """Notes everyone who is on the roster now, and gives them the `aliases` that are listed."""
    known = KNOWN_STUDENT
    unknown = db.scalars(select(STUDENT.c.id).where(STUDENT.c.id.not_in(select(known.c.id))))
    if new := [{"id": student, "aliases": []} for student in unknown]:
        db.execute(known.insert(), new)
    if aliases:
        rows = [{"row": student, "aliases": listed} for student, listed in aliases.items()]
        db.execute(known.update().where(known.c.id == bindparam("row")), rows)
