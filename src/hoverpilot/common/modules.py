"""The files of the user's own Python: those that a setting names, and all of theirs that those import."""

import ast
import functools
import importlib.util
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from hoverpilot.common.user_code import is_installed


def files(functions: Iterable[str]) -> dict[str, Path]:
    """By their path from the folder that they are imported from. It runs none of them."""
    found: dict[str, Path] = {}
    waiting = [re.split(r"[.:]", name) for name in functions]
    while waiting:
        for place, path in _along(waiting.pop()):
            if place.as_posix() not in found:
                found[place.as_posix()] = path
                waiting += _imports(path, place.parent.parts)
    return dict(sorted(found.items()))


def sources(functions: Iterable[str]) -> dict[str, bytes]:
    """The content of those files, laid out so that `--config-dir` on a copy imports them."""
    return {
        place: _as_imported(path, sys.modules.get(Path(place).parts[0].removesuffix(".py")))
        for place, path in files(functions).items()
    }


def meaning(source: bytes) -> str:
    """The same for two files that differ only in comments, layout or line endings."""
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError):
        return repr(source)


def _as_imported(path: Path, module: ModuleType | None) -> bytes:
    """Python reads a module once, so an edit after that is not the code that runs."""
    return _first_read(path, module) if module else path.read_bytes()


@functools.cache
def _first_read(path: Path, module: ModuleType) -> bytes:
    return path.read_bytes()


def _along(parts: list[str]) -> Iterator[tuple[Path, Path]]:
    """The packages and the module that a dotted name passes through."""
    if parts[0] in (*sys.stdlib_module_names, "hoverpilot", "__main__"):
        return
    spec = importlib.util.find_spec(parts[0])
    for top in (spec.submodule_search_locations or [spec.origin or ""]) if spec else ():
        for depth in range(1, len(parts) + 1) if not is_installed(Path(top)) else ():
            for place in (Path(*parts[:depth], "__init__.py"), Path(*parts[:depth]).with_suffix(".py")):
                if (path := Path(top).parent / place).is_file():
                    yield place, path


def _imports(path: Path, package: tuple[str, ...]) -> Iterator[list[str]]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:  # importing it will say where
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*above, *module, alias.name] for alias in node.names)
