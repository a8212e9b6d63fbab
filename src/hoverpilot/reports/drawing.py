"""The colours, panels and SVG output that the figures share."""

import colorsys
import io
import warnings
import zlib

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

PANEL_IN, FONT_PT = (3.4, 2.3), 8.5
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#555555", "#8c6d31", "#6a3d9a", "#b2182b", "#1b1b6b", "#8fb000"),
)
_PALE = [*map(to_hex, matplotlib.color_sequences["Set2"] + matplotlib.color_sequences["Set3"][1:])]
_OUTCOMES = {
    "succeeded": "#8fd3b6",
    "missed_position_rms_m": "#f7e08a",
    "missed_error_rms_m": "#e8cf6a",
    "missed_altitude_rms_m": "#a9cdea",
    "missed_spin_rms_deg_s": "#c9ced6",
    "ended_out_of_bounds_radius": "#f0a070",
    "ended_out_of_bounds_x": "#f5b890",
    "ended_out_of_bounds_y": "#e8905a",
    "ended_altitude_too_low": "#e8737f",
    "ended_altitude_too_high": "#c9a0dc",
}


def outcome_colour(outcome: str, _: int = 0) -> str:
    """Returns an outcome's fixed colour. Only a success is green, and a crash is orange, red or purple."""
    shade = zlib.crc32(outcome.encode()) % 100 / 100
    hue = (0.8 + 0.25 * shade) % 1 if outcome.startswith("ended_") else 0.55 + 0.12 * shade
    return _OUTCOMES.get(outcome) or to_hex(colorsys.hls_to_rgb(hue, 0.76, 0.6))


def part_colour(_: str, index: int) -> str:
    return colour(index, pale=True)


def colour(index: int, *, pale: bool = False) -> str:
    """Returns a distinct colour for each index: strong for designs, or pale for the parts of a bar."""
    chosen = _PALE if pale else COLOURS
    if index < len(chosen):
        return chosen[index]
    return to_hex(colorsys.hls_to_rgb(index * 0.618 % 1, (0.7 if pale else 0.3) + index % 3 * 0.07, 0.7))


def tidy(axes: Axes, x: str = "", y: str = "", title: str = "") -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e9ee", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.set_prop_cycle(color=COLOURS)
    axes.tick_params(labelsize=FONT_PT)
    # Labels may hold names that a user chose, which must not be parsed as TeX.
    axes.set_xlabel(x, fontsize=FONT_PT, parse_math=False)
    axes.set_ylabel(y, fontsize=FONT_PT, parse_math=False)
    axes.set_title(title, fontsize=FONT_PT + 1, loc="left", y=1.0, parse_math=False)
    return axes


def panel(title: str, x: str, y: str = "") -> tuple[Figure, Axes]:
    """Returns a figure and axes that fit a phone. The margins are fixed, as measuring labels is slow."""
    figure, left = Figure(figsize=PANEL_IN), 0.2 if y else 0.16
    axes = tidy(figure.add_axes((left, 0.2, 0.96 - left, 0.69)), x, y, title)
    axes.locator_params(nbins=4)
    return figure, axes


def svg(figure: Figure) -> str:
    text = io.StringIO()
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hoverpilot"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts will draw it
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
