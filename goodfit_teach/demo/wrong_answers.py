"""Turns the known mistakes in hidden_checks.py into answer cells that a student might write."""

import ast
import copy
from collections.abc import Mapping
from dataclasses import dataclass

from goodfit_teach.autograder.reference import load_exercises
from goodfit_teach.notebooks import names
from goodfit_teach.notebooks.dependencies import closure
from goodfit_teach.notebooks.master import HIDDEN_CHECKS, Master, Role


@dataclass(frozen=True)
class WrongAnswer:
    function: str
    mistake: str
    code: str  # defines `function`; where it needs the right one, it calls that `_<function>`

    def put_into(self, cell: str) -> str:
        """The worked cell, with this in the place of its right function."""
        lines = cell.split("\n")
        for node in names.statements(cell):
            if isinstance(node, ast.FunctionDef) and node.name == self.function:
                right = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                kept = [right.replace("def ", "def _", 1), "", ""]
                needed = f"_{self.function}" in names.mentions(self.code)
                lines[node.lineno - 1 : node.end_lineno] = [*(kept if needed else []), self.code]
        return "\n".join(lines)


def wrong_answers(master: Master) -> dict[str, list[WrongAnswer]]:
    """By function. A mistake that cannot stand alone in a notebook is left out."""
    exercises = load_exercises(master)
    if not exercises:
        return {}
    module = ast.parse((master.folder / HIDDEN_CHECKS).read_bytes()).body
    cells = [c for n in master.notebooks for c in n.code(Role.SETUP, Role.GIVEN, Role.ANSWER)]
    in_notebook = {name for cell in cells for name in names.defines(cell)}
    imports = {ast.unparse(s) for cell in cells for s in names.statements(cell)}
    module = [statement for statement in module if ast.unparse(statement) not in imports]
    variables = {  # `penalty = Exercise("l2_penalty")`
        name: node.value
        for statement in module
        if isinstance(statement, ast.Assign) and "Exercise(" in ast.unparse(statement)
        for name in names.bound_by(statement)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str)
        and node.value in exercises
    }
    by_line = {
        names.first_line(statement) + 1: statement
        for statement in module
        if isinstance(statement, ast.FunctionDef)
    }
    found: dict[str, list[WrongAnswer]] = {}
    for function, exercise in exercises.items():
        found[function] = []
        for mistake in exercise.mistakes:
            compiled = getattr(mistake.function, "__code__", None)
            definition = by_line.get(compiled.co_firstlineno) if compiled else None
            if definition and (
                code := _alone(definition, function, module, variables, in_notebook)
            ):
                found[function].append(WrongAnswer(function, mistake.function.__name__, code))
    return found


def _alone(
    definition: ast.FunctionDef,
    function: str,
    module: list[ast.stmt],
    variables: Mapping[str, str],
    in_notebook: set[str],
) -> str | None:
    """The mistake under the function's name, after whatever else of the module it uses."""

    class References(ast.NodeTransformer):
        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            called = variables.get(node.value.id) if isinstance(node.value, ast.Name) else None
            if called and node.attr == "reference":
                return ast.Name(f"_{called}" if called == function else called, ast.Load())
            return self.generic_visit(node)

    def rewritten(statement: ast.stmt) -> ast.stmt:
        statement = copy.deepcopy(statement)
        if isinstance(statement, ast.FunctionDef):
            statement.decorator_list = []
        return References().visit(statement)

    def uses(statement: ast.stmt) -> set[str]:
        nodes = list(ast.walk(statement))
        named = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.arg for node in nodes if isinstance(node, ast.arg)}
        local |= {node.id for node in named if isinstance(node.ctx, ast.Store)}
        return {node.id for node in named} - local

    main = rewritten(definition)
    assert isinstance(main, ast.FunctionDef)
    main.name = function
    exercises = set(variables.values())
    chosen, _ = closure(
        uses(main) - exercises, module, names.bound_by, lambda s: uses(rewritten(s)) - exercises
    )
    helpers = list(map(rewritten, chosen))
    own = [s for s in helpers if not isinstance(s, names.Import)]
    code = "\n\n\n".join(map(ast.unparse, [*helpers, main]))
    clash = in_notebook & {name for statement in own for name in names.bound_by(statement)}
    return None if clash or "goodfit_teach" in code else code
