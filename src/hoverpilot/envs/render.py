"""A picture of one aircraft, its sticks and its reward."""

import functools
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.task import RewardBreakdown, RewardConfig, Step, terms
from hoverpilot.task.controls import to_unit

SIZE = (640, 320)
_ZOOM = 2  # drawn larger and shrunk, for smooth edges
_SCENE_WIDTH = 370
_PIXELS_PER_M = 78
_INK, _FAINT, _RED, _BLUE, _GREEN = "#222b36", "#d5dbe3", "#d55e00", "#0072b2", "#009e73"
# Screen right and down, per metre north, east and down: seen from the south-west and a little above.
_VIEW = np.array([[-0.5, 0.866, 0.0], [-0.26, -0.15, 0.954]])
_AWAY = np.cross(_VIEW[0], _VIEW[1])
_PANELS = (  # in body axes, metres
    (_RED, [(0.2, 0.0, 0), (0.12, 0.55, 0), (-0.08, 0.55, 0), (-0.14, 0.0, 0)]),
    (_BLUE, [(0.2, 0.0, 0), (0.12, -0.55, 0), (-0.08, -0.55, 0), (-0.14, 0.0, 0)]),
    (_RED, [(-0.48, 0.0, 0), (-0.55, 0.23, 0), (-0.68, 0.23, 0), (-0.66, 0.0, 0)]),
    (_BLUE, [(-0.48, 0.0, 0), (-0.55, -0.23, 0), (-0.68, -0.23, 0), (-0.66, 0.0, 0)]),
    (_INK, [(0.42, 0, 0), (0.3, 0, -0.06), (0.05, 0, -0.11), (-0.48, 0, -0.03),
            (-0.6, 0, -0.22), (-0.72, 0, -0.22), (-0.72, 0, 0)]),
    (_INK, [(0.42, 0, 0), (0.3, 0, 0.07), (-0.72, 0, 0.04), (-0.72, 0, 0)]),
)  # fmt: skip
_TURN = np.linspace(0, 2 * np.pi, 49)
_CIRCLE = np.stack([np.cos(_TURN), np.sin(_TURN), 0 * _TURN], axis=1)


def render_frame(
    step: Step, breakdown: RewardBreakdown, reward: RewardConfig, route: Batch | None = None
) -> Image.Image:
    """Draws the first aircraft of `step`, and the `route` of its target if there is one."""
    image = Image.new("RGB", (SIZE[0] * _ZOOM, SIZE[1] * _ZOOM), "white")
    pen = ImageDraw.Draw(image)
    _draw_scene(pen, step, route)
    pen.rectangle([_SCENE_WIDTH * _ZOOM, 0, *image.size], fill="#f4f6f9")
    error_m, tilt_deg = terms.horizontal_error_m(step)[0], terms.tilt_deg(step)[0]
    _write(pen, 10, 14, f"error {error_m:.2f} m    tilt {tilt_deg:.0f} deg")
    _write(pen, _SCENE_WIDTH + 10, 14, f"reward {breakdown.reward[0]:+.2f}")
    paid = [(name.removesuffix("_penalty"), value[0]) for name, value in reward.signed(breakdown).items()]
    _draw_bars(pen, 36, 180, [(name, value, _GREEN if value > 0 else _RED) for name, value in paid])
    _write(pen, _SCENE_WIDTH + 10, 228, "sticks")
    sticks = zip(CONTROLS, to_unit(step.action)[0], strict=True)
    _draw_bars(pen, 248, 72, [(name, value, _BLUE) for name, value in sticks])
    return image.reduce(_ZOOM)


def _draw_scene(pen: ImageDraw.ImageDraw, step: Step, route: Batch | None) -> None:
    error, rotation = step.position_error[0], step.state.rotation[0]
    # The camera stays on the target until the aircraft would leave the picture.
    camera = error * max(0.0, 1 - 1.2 / max(float(np.linalg.norm(error)), 1e-9))

    middle = np.zeros(3)
    if route is not None:  # which stays still, for the aircraft to move along
        route = (route - step.target[0]) * (1, 1, -1)
        camera = middle = (route.min(axis=0) + route.max(axis=0)) / 2

    def project(points: Batch) -> list[tuple[float, float]]:
        pixels = ((points - camera) @ _VIEW.T * _PIXELS_PER_M + (_SCENE_WIDTH / 2, 128)) * _ZOOM
        return [(x, y) for x, y in pixels.tolist()]

    ground = np.array([0.0, 0.0, step.target[0, 2]])
    for radius in (0.25, 1.0, 2.0):
        pen.line(project(_CIRCLE * radius + ground + middle * (1, 1, 0)), fill=_FAINT, width=_ZOOM)
    pen.line(project(np.array([ground * 0, ground])), fill=_FAINT, width=_ZOOM)
    pen.polygon(project(_CIRCLE * 0.12 + ground + error * (1, 1, 0)), fill="#aab3bf")
    if route is not None:
        pen.line(project(route), fill=_GREEN, width=_ZOOM)
    pen.line(project(_CIRCLE * 0.25), fill=_GREEN, width=2 * _ZOOM)
    panels = [(colour, np.array(corners) @ rotation.T + error) for colour, corners in _PANELS]
    for colour, corners in sorted(panels, key=lambda panel: -float(panel[1].mean(axis=0) @ _AWAY)):
        pen.polygon(project(corners), fill=colour, outline=colour, width=_ZOOM)
    disc = _CIRCLE[:, [2, 0, 1]] * 0.17 + (0.42, 0, 0)
    pen.line(project(disc @ rotation.T + error), fill="#7b8794", width=_ZOOM)


def _draw_bars(
    pen: ImageDraw.ImageDraw, top: int, height: int, bars: Sequence[tuple[str, float, str]]
) -> None:
    zero, reach = 575, 55
    for row, (name, value, colour) in enumerate(bars):
        y = top + row * min(18, height / len(bars))
        _write(pen, _SCENE_WIDTH + 18, y, name.replace("_", " "))
        left, right = sorted((zero, zero + reach * min(max(value, -1.0), 1.0)))
        pen.rectangle([_ZOOM * v for v in (zero - reach, y - 5, zero + reach, y + 5)], fill="white")
        pen.rectangle([_ZOOM * v for v in (left, y - 5, right, y + 5)], fill=colour)


@functools.cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(12 * _ZOOM)


def _write(pen: ImageDraw.ImageDraw, x: float, y: float, text: str) -> None:
    pen.text((x * _ZOOM, y * _ZOOM), text, fill=_INK, font=_font(), anchor="lm")
