"""Reads a cell's code without running it: what it defines, mentions and imports."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache

MAX_PARSED = 200_000  # characters; a longer cell still runs, but is read only for its `def` lines
MAGIC = re.compile(r"^([ \t]*)(?:[%!][%!]?[A-Za-z{./].*)$", re.MULTILINE)
Named = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom


@lru_cache(maxsize=256)
def parse(source: str) -> ast.Module | SyntaxError:
    """Returns the cell's tree, with magics and shell lines read as `pass`."""
    if len(source) > MAX_PARSED:
        return SyntaxError("the cell is too long to read")
    with warnings.catch_warnings(action="ignore"):
        for text in (source, MAGIC.sub(r"\1pass", source)):
            try:
                return ast.parse(text)
            except SyntaxError as error:
                failure = error
            except (ValueError, RecursionError, MemoryError) as error:
                failure = SyntaxError(type(error).__name__)
    return failure.with_traceback(None)


def statements(source: str) -> list[ast.stmt]:
    tree = parse(source)
    return [] if isinstance(tree, SyntaxError) else tree.body


def definitions(source: str) -> list[ast.stmt]:
    return [statement for statement in statements(source) if isinstance(statement, Named | Import)]


def first_line(statement: ast.stmt) -> int:
    """Returns the line on which it or its first decorator starts, counted from 0."""
    return min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])]) - 1


def bound_by(statement: ast.AST) -> Iterator[str]:
    """Yields the notebook's names that the statement sets."""
    left = [statement]
    while left:
        node = left.pop()
        if isinstance(node, Named):
            yield node.name
        elif isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.Lambda | ast.comprehension):
            left += ast.iter_child_nodes(node)


@lru_cache(maxsize=256)
def functions(source: str) -> frozenset[str]:
    """Finds top-level functions and classes by their text, so that a syntax error hides none."""
    return frozenset(re.findall(r"^(?:async +)?(?:def|class) +(\w+)", source, re.MULTILINE))


@lru_cache(maxsize=256)
def defines(source: str) -> frozenset[str]:
    if isinstance(parse(source), SyntaxError):
        return frozenset([*functions(source), *re.findall(r"^(\w+) *=", source, re.MULTILINE)])
    return frozenset(name for statement in statements(source) for name in bound_by(statement))


def mentions(source: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", source))


def imported(source: str) -> set[str]:
    """Returns the modules that the code imports, anywhere in it."""
    return {module for statement in statements(source) for module in imported_by(statement)}


def imported_by(statement: ast.stmt) -> Iterator[str]:
    """Yields each module that it imports, and each `module.name` that may be one."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def text_of(source: str, chosen: list[ast.stmt]) -> str:
    """Returns the lines that hold these top-level statements."""
    lines, numbers = source.split("\n"), set[int]()
    for statement in chosen:
        numbers.update(range(first_line(statement), statement.end_lineno or statement.lineno))
    return "\n".join(lines[number] for number in sorted(numbers))


def harmless(statement: ast.stmt) -> bool:
    """Whether it only gives a name to something, and calls nothing."""
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Pass):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, Named | Import)


def only_words(source: str) -> bool:
    tree = parse(source)
    return isinstance(tree, ast.Module) and all(
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        for statement in tree.body
    )


def skeleton(source: str) -> str:
    """Returns an unfinished stub without comments, docstrings and spaces, or "" for other code."""
    if "NotImplementedError" not in source or len(source) > MAX_PARSED:
        return ""
    return re.sub(r'""".*?"""|#[^\n]*|\s+', "", source, flags=re.DOTALL)
