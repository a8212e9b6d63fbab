"""Finds the files of the user's Python: those that a setting names, and those of theirs that these import."""

import ast
import contextlib
import importlib.util
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from hoverpilot.common.user_code import is_installed
from hoverpilot.errors import ConfigError


def files(functions: Iterable[str], root: Path | None = None) -> dict[str, Path]:
    """The files, by their path from the folder that they are imported from. None of them is run.

    They are looked for in `root`, or else wherever Python would import them from.
    """
    found: dict[str, Path] = {}
    waiting = [re.split(r"[.:]", name) for name in functions]
    while waiting:
        parts = waiting.pop()
        for place, path in _along(parts, [root] if root else _roots(parts[0])):
            if place.as_posix() not in found:
                found[place.as_posix()] = path
                waiting += _imports(path, place.parent.parts)
    return dict(sorted(found.items()))


def sources(functions: Iterable[str], root: Path | None = None) -> dict[str, bytes]:
    """The content of those files, laid out so that `--config-dir` on a copy imports them."""
    return {place: path.read_bytes() for place, path in files(functions, root).items()}


def require_files(functions: Iterable[str]) -> None:
    for name in functions:
        if re.match(r"__main__[.:]", name):
            raise ConfigError(
                f"{name} is in a notebook or the running script, so a run could not save it, nor a worker "
                "import it. Put it in a file, such as my_terms.py, and name it as my_terms.NAME."
            )


def forget(functions: Collection[str], but: Collection[str] = ()) -> set[str]:
    """Makes Python read these functions' files again, as they are now. Returns the packages' names.

    Python imports a module once, and would otherwise run code that has since been edited.
    """
    importlib.invalidate_caches()
    forgotten: set[str] = set()
    while True:  # a package that is found anew may be in another folder, and import others
        paths = files(functions)
        packages = {re.split(r"[./:]", name)[0] for name in (*functions, *paths)}
        packages = {name for name in packages - forgotten if name not in but and _roots(name)}
        if not packages:
            break
        for module in [name for name in sys.modules if name.partition(".")[0] in packages]:
            del sys.modules[module]
        forgotten |= packages
    for path in paths.values() if forgotten else ():
        with contextlib.suppress(OSError):  # Python misses an edit that keeps a file's size and second
            Path(importlib.util.cache_from_source(str(path))).unlink()
    return forgotten


def meaning(source: bytes) -> str:
    """A form of the code that is the same for files that differ only in comments, layout or line endings."""
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError):
        return repr(source)


def _roots(package: str) -> list[Path]:
    """The folders that a package of the user's is imported from. Any other package has none."""
    if package in (*sys.stdlib_module_names, "hoverpilot", "__main__") or not package.isidentifier():
        return []
    spec = importlib.util.find_spec(package)
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [Path(place).parent for place in places if not is_installed(Path(place))]


def _along(parts: list[str], roots: list[Path]) -> Iterator[tuple[Path, Path]]:
    """The files of the packages and the module that a dotted name passes through."""
    for root in roots:
        for depth in range(1, len(parts) + 1):
            for place in (Path(*parts[:depth], "__init__.py"), Path(*parts[:depth]).with_suffix(".py")):
                if (root / place).is_file():
                    yield place, root / place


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
