"""What the figures share. In the report they are inline SVG, whose text is still text."""

import colorsys
import io
import math
import warnings

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

WIDTH_IN = 10.5
COLUMNS = 4
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#555555", "#8c6d31", "#6a3d9a", "#b2182b", "#1b1b6b", "#8fb000"),
)
_PALE = [
    to_hex(one) for one in (*matplotlib.color_sequences["Set2"], *matplotlib.color_sequences["Set3"][1:])
]


def colour(index: int, *, pale: bool = False) -> str:
    """No two alike, however many. Designs take the strong ones, and the parts of a bar the pale."""
    chosen = _PALE if pale else COLOURS
    if index < len(chosen):
        return chosen[index]
    return to_hex(colorsys.hls_to_rgb(index * 0.618 % 1, (0.7 if pale else 0.3) + index % 3 * 0.07, 0.7))


def tidy(axes: Axes, x: str = "", y: str = "", title: str = "") -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e6e9ee", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.set_prop_cycle(color=COLOURS)
    axes.tick_params(labelsize=8)
    axes.set_xlabel(x, fontsize=9)
    axes.set_ylabel(y, fontsize=9)
    axes.set_title(title, fontsize=10, loc="left", y=1.0, parse_math=False)  # a user's name is never TeX
    return axes


def grid(count: int, row_height_in: float) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / COLUMNS)
    figure = Figure(figsize=(WIDTH_IN, height_in := rows * row_height_in))
    # Fixed margins, as measuring the labels would take longer than drawing them.
    margins = {"top": 1 - 0.3 / height_in, "bottom": 0.45 / height_in, "hspace": 0.8 / (row_height_in - 0.8)}
    cells = figure.add_gridspec(rows, COLUMNS, left=0.06, right=0.99, wspace=0.3, **margins)
    panels = [figure.add_subplot(cells[index]) for index in range(count)]
    for axes in panels:
        axes.locator_params(nbins=4)
    return figure, panels


def svg(figure: Figure) -> str:
    text = io.StringIO()
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "hoverpilot"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts will draw it
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return text.getvalue()[text.getvalue().index("<svg") :]
