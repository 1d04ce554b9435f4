"""Small changes to a reference, made by cosmic-ray's operators inside its solution regions."""

import ast
import re

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from goodfit_teach.sandbox.host.callbacks import _bounded

# The two that are left out must be told which variables to work on.
OPERATORS = [kind() for kind in map(get_operator, operator_names()) if not kind.arguments()]
SOLUTION = re.compile(r"BEGIN SOLUTION.*?END SOLUTION", re.DOTALL)


def mutants(cell):
    """Each mutant's source, under the line that it changes."""
    given, original = SOLUTION.split(cell), ast.unparse(ast.parse(cell)).splitlines()
    found, nodes = {}, list(ast_nodes(get_ast(cell)))
    for operator in OPERATORS:
        # Each mutation parses the cell anew, and most operators have nothing to work on.
        places = sum(1 for node in nodes for _ in operator.mutation_positions(node))
        for occurrence in range(places):
            source = mutate_code(cell, operator, occurrence)
            try:
                lines = ast.unparse(ast.parse(source)).splitlines()
            except SyntaxError:
                continue
            changed = [new.strip() for old, new in zip(original, lines, strict=True) if old != new]
            if changed and SOLUTION.split(source) == given and source not in found.values():
                label = changed[0]
                while label in found:  # a line that occurs twice
                    label += " (again)"
                found[label] = source
    return found


def guarded(source, exercise):
    """The mutant as a function with bounded time and memory. It calls the other references."""
    scope = dict(exercise.reference.__globals__)
    exec(source, scope)
    hung = False

    def answer(*args, **kwargs):
        nonlocal hung
        if hung:  # paid for once
            raise TimeoutError
        try:
            with _bounded():
                return scope[exercise.function](*args, **kwargs)
        except TimeoutError:
            hung = True
            raise

    return answer
