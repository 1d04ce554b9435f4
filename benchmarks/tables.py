"""Prints results as Markdown, each table under the name that marks its place in the manual."""

from collections.abc import Iterable, Iterator, Sequence

Times = Iterator[tuple[str, float]]  # what was waited for, and the seconds


def print_table(name: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n<!-- table: {name} -->\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"
