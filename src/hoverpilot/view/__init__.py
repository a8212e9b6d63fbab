"""A 3D scene in the browser, on viser: of a flight as it happens, or of recorded ones."""

import importlib.util
import sys
import webbrowser

from hoverpilot.errors import ConfigError


def require_viser() -> None:
    if importlib.util.find_spec("viser") is None:
        raise ConfigError('The view needs its extra: pip install ".[view]" in the checkout.')


def announce(url: str) -> None:
    print(f"The view is at {url}")
    if sys.stdout.isatty():
        webbrowser.open(url)
