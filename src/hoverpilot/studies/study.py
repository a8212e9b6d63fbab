"""A study from Python: train designs, and read any folder of runs into pandas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from hoverpilot import config
from hoverpilot.common import run_folder, user_code
from hoverpilot.common.validation import key_of
from hoverpilot.config.compose import Composer
from hoverpilot.config.overrides import literal, prepare
from hoverpilot.errors import ConfigError
from hoverpilot.flight.flight import Flight
from hoverpilot.jobs.launcher import Launcher
from hoverpilot.jobs.train_plan import Train
from hoverpilot.pilots.policy import Policy
from hoverpilot.reports import exam_flights, leaderboard, markdown, reasons, tables, verdict
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.runs import Run
from hoverpilot.studies import sweep


class Study:
    """Finished runs, grouped into designs. In each table, `design` is the name that the report uses."""

    def __init__(self, compared: Comparison) -> None:
        self._compared, self.folder = compared, compared.root

    @classmethod
    def run(
        cls,
        designs: Mapping[str, Sequence[str]],
        seeds: int | Literal["auto"] = 3,
        *,
        out: Path | str,
        overrides: Sequence[str] = (),
        config_dir: Path | str | None = None,
    ) -> "Study":
        """Trains the runs that `out` lacks.

        A design is a name and its overrides; `overrides` go to every design.
        """
        if not designs:
            raise ConfigError('Name at least one design, as in {"keen": ["reward=aggressive"]}.')
        folder, composer, plans = Path(out).expanduser().resolve(), Composer("train", config_dir), []
        for number, (name, own) in enumerate(designs.items()):
            words = [*prepare(overrides), *prepare(own)]
            if taken := {"name", "seeds", "out", "resume"} & {*map(key_of, words)}:
                raise ConfigError(f"{name}: {min(taken)}= is not an override here, as Study.run sets it.")
            plan = config.load(Train, composer, [*words, f"name={literal(name)}", f"seeds={seeds}"])
            plans.append(replace(plan, out=folder / str(number)))
        launcher = Launcher.chosen_in(composer, prepare(overrides), folder)
        launcher.suited_to(plans)  # which refuses several jobs at once in RealFlight
        is_ours = (folder / run_folder.SWEEP).is_file()
        with run_folder.claim(folder, [] if is_ours else [*Train.WRITES, run_folder.PLANS]):
            sweep.train(plans, launcher)
        return cls(leaderboard.load(folder))

    @classmethod
    def open(cls, folder: Path | str, config_dir: Path | str | None = None) -> "Study":
        """Reads a sweep, an ablation, a search's finalists, a single run, or DVC's results."""
        folder = Path(folder).expanduser()
        if config_dir is not None:
            user_code.trust(Path(config_dir).expanduser().resolve())
        return cls(leaderboard.load(folder))

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run, as in runs.csv."""
        return pd.DataFrame(tables.run_rows(self._compared))

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """A row for each episode of each exam, as in episodes.csv, where the run has that file."""
        frames = []
        for name, run in self._each_run():
            sittings = [(run.config["simulator"]["name"], run.folder)]
            for place, folders in run.evaluations.items():
                sittings += [(place.split("/")[0], folder) for folder in folders]
            for simulator, folder in sittings:
                if (file := folder / run_folder.EPISODES).is_file():
                    frame = pd.read_csv(file, dtype={"exam": str})
                    whose = {"design": name, "seed": run.config["seed"], "simulator": simulator}
                    frames.append(frame.assign(**whose)[[*whose, *frame]])
        empty = pd.DataFrame(columns=["design", "seed", "simulator", "exam", "episode"])
        return pd.concat(frames, ignore_index=True) if frames else empty

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each point of each curve, such as `reward/total` or `exam/score`."""
        rows = [
            (name, run.config["seed"], key, step, value)
            for name, run in self._each_run()
            for key, curve in run.curves.items()
            for step, value in zip(curve["step"], curve["value"], strict=True)
        ]
        return pd.DataFrame(rows, columns=["design", "seed", "curve", "step", "value"])

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each design against the baseline, or else the leader, as in effects.csv."""
        if stored := self._of_the_ablation(tables.EFFECTS):
            return pd.read_csv(stored)
        return pd.DataFrame(tables.effect_rows(self._compared), columns=tables.EFFECT_COLUMNS)

    @cached_property
    def verdict(self) -> str:
        if stored := self._of_the_ablation(markdown.FILE):
            return stored.read_text("utf-8").removeprefix("# ").partition("\n\nMean scores")[0]
        return markdown.as_plain_text(verdict.of(self._compared, reasons.find(self._compared)))

    def policy(self, design: str, seed: int | None = None) -> Policy:
        """The policy of the design's first seed, unless another seed is named."""
        return Policy.load(self._run_of(design, seed).folder)

    def flights(self, design: str, exam: str, seed: int | None = None) -> list[Flight]:
        """A flight for each episode of one run's exam.

        `exam` is a name, or a column such as emulator/calm.
        """
        run = self._run_of(design, seed)
        flown = [place for place in run.conditions if "exam" in run.conditions[place]]
        for place in flown:
            if exam in (place, place.rpartition("/")[2]):
                return exam_flights.flights_of(run, place)
        raise ConfigError(f"{design} did not take {exam}. It took {', '.join(flown)}.")

    def __repr__(self) -> str:
        return f"<Study of {', '.join(design.name for design in self._compared.designs)} in {self.folder}>"

    def _each_run(self) -> list[tuple[str, Run]]:
        return [(design.name, run) for design in self._compared.designs for run in design.runs]

    def _run_of(self, design: str, seed: int | None) -> Run:
        runs = {run.config["seed"]: run for name, run in self._each_run() if name == design}
        if not runs:
            names = "; ".join(one.name for one in self._compared.designs)
            raise ConfigError(f"{design} is none of the designs: {names}.")
        if seed is not None and seed not in runs:
            raise ConfigError(f"{design} has no seed {seed}. It has {', '.join(map(str, runs))}.")
        return runs[min(runs) if seed is None else seed]

    def _of_the_ablation(self, name: str) -> Path | None:
        """A file that an ablation wrote.

        Its effects come from runs with several terms off, and are not remade.
        """
        is_ablation = (self.folder / run_folder.plan_file("ablate")).is_file()
        return self.folder / name if is_ablation and (self.folder / name).is_file() else None
