"""The pictures that a run leaves: its flight, its curves, an animation, and a fit."""

import io
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from PIL import Image

from hoverpilot.common import run_folder
from hoverpilot.common.files import read_json, write_atomic
from hoverpilot.envs.render import render_frame
from hoverpilot.exams.rules import Exam
from hoverpilot.exams.scores import as_shown, errors
from hoverpilot.flight import CONTROLS, Batch
from hoverpilot.flight.flight import Flight
from hoverpilot.physics.fit.segments import Segments
from hoverpilot.reports.drawing import COLOURS, colour, tidy
from hoverpilot.task import RewardConfig, Step, compute_reward

ANIMATION_S = 6.0
ANIMATION_FPS = 10
WIDEST_ROUTE_M = 4.0  # past this, the camera follows the target


def of_flight(folder: Path, flight: Flight, exam: Exam) -> Path:
    figure, flight = Figure(figsize=(10, 4.5)), as_shown(flight, exam)
    margins = {"left": 0.07, "right": 0.98, "top": 0.93, "hspace": 0.3}
    panels = figure.subplot_mosaic("TE;TS", width_ratios=[2, 3], gridspec_kw=margins)
    top, error, sticks = panels["T"], panels["E"], panels["S"]
    north, east = (flight.states.position[:, :2] - flight.target[:2]).T
    tidy(top, "east, m", "north, m", "From above; the dot is the start")
    top.plot(east, north, marker="o", markevery=[0])
    if flight.commands is not None:
        top.plot(*(flight.targets - flight.target)[:, 1::-1].T, color=COLOURS[2], linestyle="--", linewidth=1)
    top.add_patch(Circle((0, 0), exam.max_position_rms_m, color=COLOURS[2], alpha=0.2))
    reach = 1.15 * max(0.5, np.abs(north).max(), np.abs(east).max())
    top.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    title = f"{exam.name} exam, ending in {flight.termination_reason}"
    tidy(error, y="from the start, m" if exam.conditions.catch else "error, m", title=title)
    error.plot(flight.elapsed_s, np.transpose(errors(flight)), label=["horizontal", "height"])
    tidy(sticks, "time, s", "stick").plot(flight.elapsed_s, flight.actions, label=CONTROLS, linewidth=1)
    for axes in (error, sticks):
        axes.legend(fontsize=8, frameon=False, ncols=4, loc="lower right", bbox_to_anchor=(1, 0.97))
    return _save(figure, folder / "flight.png")


def of_training(folder: Path, flight: Flight, exam: Exam, reward: RewardConfig) -> list[Path]:
    curves = read_json(folder / run_folder.CURVES)
    figure = Figure(figsize=(10, 4))
    terms, exams = figure.subplots(1, 2, gridspec_kw={"left": 0.07, "right": 0.98})
    tidy(terms, "steps", title="Reward terms, mean a step")
    terms.set_prop_cycle(color=[*map(colour, range(len(curves)))])
    tidy(exams, "steps", title="Exams along the way").set_ylim(-0.02, 1.02)
    for key, curve in curves.items():
        group, _, name = key.partition("/")
        if group == "reward" or key in ("exam/success_rate", "exam/survival_rate"):
            (terms if group == "reward" else exams).plot(curve["step"], curve["value"], label=name)
    for axes in (terms, exams):
        if axes.lines:
            axes.legend(fontsize=7, frameon=False)
    return [
        of_flight(folder, flight, exam),
        _save(figure, folder / "curves.png"),
        animate(folder / "flight.gif", flight, reward),
    ]


def animate(path: Path, flight: Flight, reward: RewardConfig, seconds: float = ANIMATION_S) -> Path:
    steps = Step.replay(flight)
    times = np.arange(0, min(seconds, flight.duration_s) + 1e-9, 1 / ANIMATION_FPS)
    rows = np.searchsorted(flight.elapsed_s, times).clip(max=len(flight) - 1)
    fits_in_view = flight.commands is not None and np.ptp(flight.targets, axis=0).max() < WIDEST_ROUTE_M
    route = flight.targets[::5] if fits_in_view else None
    frames = [render_frame(steps[[row]], compute_reward(steps[[row]], reward), reward, route) for row in rows]
    palette = frames[0].quantize(48, Image.Quantize.FASTOCTREE)
    first, *rest = [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=1000 // ANIMATION_FPS, loop=0)
    write_atomic(path, gif.getvalue())
    return path


def of_fit(path: Path, held_out: Segments, fitted: Batch, unfitted: Batch) -> None:
    figure = Figure(figsize=(11, 8), layout="constrained")
    shown = held_out.times_s[:, 0] < held_out.times_s[0, 0] + 12
    names = ("north, m/s", "east, m/s", "down, m/s", "roll, rad/s", "pitch, rad/s", "yaw, rad/s")
    for column, (axes, name) in enumerate(zip(figure.subplots(6, sharex=True), names, strict=True)):
        tidy(axes, y=name)
        for values, label, ink, width in (
            (held_out.flown, "flown", "#bbbbbb", 3.5),
            (unfitted, "unfitted twin", COLOURS[1], 0.8),
            (fitted, "fitted twin", COLOURS[0], 1.2),
        ):
            lines = axes.plot(held_out.times_s[shown].T, values[shown, :, column].T, color=ink, lw=width)
            lines[0].set_label(label)
    figure.axes[0].legend(ncols=3, frameon=False, loc="lower right", bbox_to_anchor=(1, 1))
    title = "Held-out flight; each prediction restarts from the flown state"
    figure.axes[0].set_title(title, loc="left", fontsize=10)
    figure.axes[-1].set_xlabel("time, s")
    _save(figure, path)


def _save(figure: Figure, path: Path) -> Path:
    figure.savefig(png := io.BytesIO(), format="png")
    write_atomic(path, png.getvalue())
    return path
