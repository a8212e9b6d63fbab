"""Finds the Python that a setting names, and decides whether it may run. A stored file is not the user."""

import contextlib
import functools
import importlib.util
import inspect
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from hoverpilot.errors import ConfigError

_opened: ContextVar[Path | None] = ContextVar("opened", default=None)
_ANYWHERE = Path("anywhere")
_trusted: set[Path] = set()


def trust(folder: Path, *, first: bool = False) -> None:
    """Lets the modules in a folder that the user has named be imported, before those of any named earlier."""
    _trusted.add(folder.resolve())
    named = [index for index, entry in enumerate(sys.path) if Path(entry) in _trusted]
    place = 0 if first else min(named, default=len(sys.path))
    later = [entry for entry in sys.path[place:] if entry != str(folder)]
    sys.path[place:] = [str(folder), *later]


@contextlib.contextmanager
def reading(folder: Path | None) -> Iterator[None]:
    """The names that are looked up in this block come from a file in `folder`.

    With None, they may not name a module of the user's, wherever it is, unless its folder is trusted.
    """
    token = _opened.set(folder.resolve() if folder else _ANYWHERE)
    try:
        yield
    finally:
        _opened.reset(token)


def require_importable(name: str) -> None:
    """Raises if a setting may not name this module. It imports nothing to find that out."""
    top, *rest = re.split(r"[.:]", name)
    if top in sys.stdlib_module_names:
        raise ValueError(f"{name} is in Python's standard library, which a setting may not name")
    if not re.fullmatch(r"\w+([.:]\w+)+", name):
        raise ValueError(f"{name!r} is not module.name")
    opened, module = _opened.get(), re.split(r"[.:]\w+$", name)[0]
    if opened is None or top == "hoverpilot" or (module in sys.modules and opened != _ANYWHERE):
        return
    if not (spec := importlib.util.find_spec(top)):
        return
    for place in spec.submodule_search_locations or [spec.origin or ""]:
        root = Path(place).parent.resolve()
        reached = [Path(place, *rest[:depth]).resolve() for depth in range(len(rest) + 1)]
        inside = root.is_relative_to(opened) or any(path.is_relative_to(opened) for path in reached)
        named = any(one.is_relative_to(opened) and reached[-1].is_relative_to(one) for one in _trusted)
        if opened == _ANYWHERE and root not in _trusted and not is_installed(root):
            raise ValueError(f"{name} runs only if you ask, with --config-dir {root}")
        if inside and not named and not is_installed(root):
            folder = root if root.is_relative_to(opened) else opened
            raise ValueError(
                f"{name} is code inside {opened}, which runs only if you ask. If you trust it, add "
                f"--config-dir {folder}, or config_dir= in Python"
            )


def find(name: str) -> Callable[..., Any]:
    """Imports `module.function`, which must be a function of a `Step`."""
    require_importable(name)
    try:
        found = pkgutil.resolve_name(name)
    except Exception as error:  # the user's module may raise anything as it loads
        raise ValueError(
            f"cannot import {name}: {error!r}. Is its folder the --config-dir, or config_dir= in Python?"
        ) from None
    function = _unwrapped(found)
    module = getattr(function, "__module__", None) or "builtins"
    if not callable(found) or module.partition(".")[0] in sys.stdlib_module_names:
        raise ValueError(f"{name} is not a function of yours")
    file = getattr(sys.modules.get(module), "__file__", None)
    if _opened.get() and file and is_installed(Path(file)) and not _takes_a_step(found):
        raise ValueError(f"{name} is an installed function whose first argument is not `step`")
    return found


def call(setting: str, function: Callable[..., Any], *arguments: object) -> Any:
    """Calls the user's function. Any error is shown at its own line, under the setting that named it."""
    try:
        return function(*arguments)
    except Exception as error:  # the user's code may raise anything
        raise ConfigError(f"{setting} raised {error!r}.{place_of(function, error)}") from error


def place_of(function: Callable[..., Any], error: BaseException | None = None) -> str:
    """The line of the function's own file at which `error` arose, or else the one that defines it."""
    try:
        file = inspect.getfile(_unwrapped(function))
        lines, number = inspect.getsourcelines(_unwrapped(function))
    except (OSError, TypeError):
        return ""
    line = lines[0]
    for frame in traceback.extract_tb(error.__traceback__) if error else ():
        if frame.filename == file:
            number, line = frame.lineno or number, frame.line or ""
    return f"\n  {file}, line {number}: {line.strip()}"


def _unwrapped(function: Any) -> Any:
    while isinstance(function, functools.partial):
        function = function.func
    return inspect.unwrap(function)


def is_installed(path: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(path.parts))


def _takes_a_step(function: Callable[..., Any]) -> bool:
    with contextlib.suppress(ValueError, StopIteration):
        first = next(iter(inspect.signature(function).parameters.values()))
        return first.name == "step" or "Step" in str(first.annotation)
    return False
