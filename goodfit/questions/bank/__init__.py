"""The generators of questions, in one module for each lecture."""

import importlib
import pkgutil
from functools import cache

from goodfit.questions.question import Generator


@cache
def generators() -> tuple[Generator, ...]:
    """Return every generator, in the order of the lectures."""
    modules = [
        importlib.import_module(f"{__name__}.{entry.name}")
        for entry in pkgutil.iter_modules(__path__)
    ]
    found = [v for module in modules for v in vars(module).values() if isinstance(v, Generator)]
    return tuple(sorted(found, key=lambda generator: generator.lecture))
