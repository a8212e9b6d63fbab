"""The aircraft, its target and trail, the boundary, and a panel of sticks and reward terms."""

import contextlib
import html
import io
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np
import viser

from hoverpilot.errors import ConfigError
from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.task import Boundary, RewardConfig, Step, compute_reward, terms
from hoverpilot.task.trajectory import UP_TO_DOWN
from hoverpilot.view.airplane import Airplane
from hoverpilot.view.messages import YOU_HAVE_IT, target_of

HOST = "127.0.0.1"
FRAME_S = 1 / 30
TRAIL_POINTS = 450
IN_VIEW_M = 0.5
FOLLOWING, ON_THE_GROUND = "follows it", "on the ground"
PILOTS_EYES, PILOTS_VIEW_DEG = (0.0, -7.0, 1.7), 35.0  # east, north and up
MOST_GROUND_M = 500.0
WORLD = "/ned"  # its children are in north-east-down, from the ground at the boundary's centre
_NED_IN_Z_UP = (0.0, 0.5**0.5, 0.5**0.5, 0.0)
_GREEN, _RED, _BLUE = "#009e73", "#d55e00", "#0072b2"


class Scene:
    def __init__(self, reward: RewardConfig, port: int) -> None:
        with contextlib.redirect_stdout(io.StringIO()):  # its banner
            self.server = viser.ViserServer(HOST, port, "HoverPilot", verbose=False)
        self.url = f"http://{HOST}:{self.server.get_port()}"
        self.server.gui.configure_theme(show_logo=False, show_share_button=False)
        self.server.gui.main_panel.dock_right()
        camera = self.server.initial_camera
        camera.position, camera.look_at = (-0.9, -3.0, 3.0), (0.0, 0.0, 2.0)
        scene = self.server.scene
        scene.add_frame(WORLD, show_axes=False, wxyz=_NED_IN_Z_UP)
        self.score_by(reward)
        self.airplane = Airplane(scene, f"{WORLD}/airplane")
        self.target = scene.add_icosphere(
            f"{WORLD}/target",
            0.25,
            (0, 158, 115),
            subdivisions=1,
            wireframe=True,
            opacity=0.4,
            cast_shadow=False,
        )
        self._trail = scene.add_line_segments(f"{WORLD}/trail", np.zeros((1, 2, 3)), (0, 114, 178))
        self._points: deque[Batch] = deque(maxlen=TRAIL_POINTS)
        self.panel = self.server.gui.add_html("Waiting for a ready aircraft", order=1000)
        cameras = FOLLOWING, ON_THE_GROUND, "stays put"
        self._camera: Any = self.server.gui.add_dropdown("Camera", cameras, order=1002)
        self._place = np.array([0.0, 0.0, 2.0])  # of the aircraft, in the scene's own axes
        self.server.on_client_connect(self._open)

    def add_radio(self, page: str) -> None:
        """The page becomes a transmitter. Scripts run in a frame, but not in viser's own HTML."""
        source = html.escape(page)
        style = "border:0;width:100%;height:13.5em;padding:0 .7em;box-sizing:border-box"
        frame = f'<iframe title="Transmitter" style="{style}" srcdoc="{source}"></iframe>'
        self.server.gui.add_html(frame, order=999)
        self._camera.value = ON_THE_GROUND

    def score_by(self, reward: RewardConfig) -> None:
        """It also draws that design's boundary."""
        self._reward, scene, limit_m = reward, self.server.scene, reward.boundary.limit_m
        side_m = 2 * min(limit_m, MOST_GROUND_M)
        scene.add_grid("/ground", side_m, side_m, cell_size=1, section_size=1)
        scene.add_line_segments(f"{WORLD}/boundary", _cage(reward.boundary), (213, 94, 0), thickness=0.015)
        scene.add_label(f"{WORLD}/north", "north", position=(limit_m, 0, 0))

    def show(self, step: Step, caption: str, warning: str = "", coachs: Batch | None = None) -> None:
        """With a `warning`, a person may be flying, and their sticks are shown too."""
        (place,) = place_of(step)
        self._points.append(place)
        points = np.array([self._points[0], *self._points])
        with self.server.atomic():
            self.airplane.show(place, step.state.quaternion[0], step.action[0])
            self.target.position = target_of(step) * UP_TO_DOWN
            self._trail.points = np.stack([points[:-1], points[1:]], axis=1)
            sticks = _sticks(step, warning, coachs)
            self.panel.content = _banner(warning) + self._describe(step, caption, sticks)
        self._place = (place * UP_TO_DOWN)[[1, 0, 2]]
        for client in self.server.get_clients().values():
            self._aim(client)

    def set_trail(self, places: Iterable[Batch]) -> None:
        self._points = deque(places, maxlen=TRAIL_POINTS)

    def _open(self, client: viser.ClientHandle) -> None:
        """A browser first reports viser's default camera, which `_aim` would then keep in place of ours."""
        start = self.server.initial_camera
        client.camera.position, client.camera.look_at = start.position, start.look_at
        self._aim(client)

    def _aim(self, client: viser.ClientHandle) -> None:
        """As it follows, it keeps its angle, and stays put while the aircraft is near the view's middle."""
        away = self._place - client.camera.look_at
        if self._camera.value == ON_THE_GROUND:
            with client.atomic():
                client.camera.position, client.camera.look_at = PILOTS_EYES, self._place
                client.camera.fov = np.radians(PILOTS_VIEW_DEG)
        elif self._camera.value == FOLLOWING and (distance := np.linalg.norm(away)) > IN_VIEW_M:
            nearer = away * (1 - IN_VIEW_M / distance)
            client.camera.position = client.camera.position + nearer  # which moves `look_at` too

    def _describe(self, step: Step, caption: str, sticks: str) -> str:
        spin, asked = np.degrees([step.state.rates[0, 0], step.target_spin[0]])
        text = (
            f"<p style='height:7.8em;margin:.3em 0'><b>{html.escape(caption)}</b>"
            f"<br>Horizontal error {terms.horizontal_error_m(step)[0]:.2f} m, "
            f"height {step.state.altitude_m[0]:.2f} m"
            f"<br>Roll {spin:z.0f}°/s, asked {asked:z.0f}°/s</p>{sticks}"
        )
        try:
            breakdown = compute_reward(step, self._reward)
        except ConfigError as error:  # a broken term must not cost the picture
            text += f"<p>{html.escape(str(error))}</p>"
        else:
            signed = self._reward.signed(breakdown)
            text += f"<b>Reward, {html.escape(self._reward.name)}: {breakdown.reward[0]:+.2f}</b>"
            text += _table(
                (name.removesuffix("_penalty"), _bar(value.item(), _GREEN if value > 0 else _RED))
                for name, value in signed.items()
            )
        return f'<div style="padding:0 .8em .5em;font-size:13px">{text}</div>'


def place_of(step: Step) -> Batch:
    """(n, 3) north-east-down, from the ground at the boundary's centre."""
    return np.column_stack([step.from_centre, -step.state.altitude_m])


def _banner(warning: str) -> str:
    """It has one size whatever it says, so that nothing under it moves."""
    colour = _GREEN if warning.startswith(YOU_HAVE_IT) else _BLUE if warning.startswith("Get") else _RED
    style = f"margin:.5em;padding:.4em .6em;height:5.3em;font-weight:bold;color:white;background:{colour}"
    banner = f'<div role="status" style="{style};overflow:hidden">{html.escape(warning)}</div>'
    return banner if warning else ""


def _sticks(step: Step, warning: str, coachs: Batch | None) -> str:
    columns = {"Sticks": step.action[0]}
    if warning and step.transmitter is not None:
        columns = {"Your sticks": step.transmitter[0]} | ({} if coachs is None else {"The coach's": coachs})
    header = "".join(f"<th colspan=2 style='text-align:left'>{name}</th>" for name in columns)
    bars = ["".join(_bar(sticks[row], _BLUE) for sticks in columns.values()) for row in range(len(CONTROLS))]
    return _table([("", header), *zip(CONTROLS, bars, strict=True)])


def _table(rows: Iterable[tuple[str, str]]) -> str:
    """Each row is a name, and then its cells."""
    text = "".join(f"<tr><td>{html.escape(name)}</td>{cells}</tr>" for name, cells in rows)
    return f"<table style='width:100%;margin-bottom:.7em;white-space:nowrap'>{text}</table>"


def _bar(value: float, colour: str) -> str:
    low, high = sorted((50, 50 + 50 * min(max(value, -1), 1)))
    bar = f"linear-gradient(to right, #eef1f5 {low:.0f}%, {colour} 0 {high:.0f}%, #eef1f5 0)"
    return (
        f"<td style='width:24%'><div style='height:9px;background:{bar}'></div></td>"
        f"<td style='text-align:right;width:3.8em;padding-right:.6em'>{value:z.2f}</td>"
    )


def _cage(boundary: Boundary) -> Batch:
    """(segments, 2, 3): the outline at the floor and at the ceiling, and posts between."""
    sides = 48 if boundary.shape == "cylinder" else 4
    angles = 2 * np.pi * (np.arange(sides) + 0.5) / sides
    reach = boundary.limit_m * (1 if boundary.shape == "cylinder" else 2**0.5)
    low, high = (
        np.stack([reach * np.cos(angles), reach * np.sin(angles), np.full(sides, -height)], axis=1)
        for height in (boundary.min_altitude_m, boundary.max_altitude_m)
    )
    rings = [np.stack([ring, np.roll(ring, 1, axis=0)], axis=1) for ring in (low, high)]
    return np.concatenate([*rings, np.stack([low, high], axis=1)[:: max(1, sides // 12)]])
