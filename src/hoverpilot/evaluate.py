"""Examine a trained policy, or the PID pilot.

  hoverpilot evaluate policy=DIR                       100 calm episodes in the twin
  hoverpilot evaluate policy=DIR simulator=realflight  10 over the Link
  hoverpilot evaluate policy=pid exam=recovery simulator=emulator simulator.physics=jsbsim

Also: episodes= seed= aircraft= aircraft_file=
The scores go to metrics.json and onto the policy's MLflow run.
"""

from pathlib import Path

from hoverpilot import cli, schema, sitting, terminal
from hoverpilot.files import write_json
from hoverpilot.study import runs
from hoverpilot.values import plain

Config = schema.Evaluate
WRITES = (runs.METRICS, runs.FLIGHTS, runs.CONFIG)


def check(settings: Config) -> Config:
    return settings if settings.policy == sitting.PID else sitting.adopt(settings, Path(settings.policy))


def run(settings: Config, out: Path) -> None:
    from hoverpilot.study import pictures
    from hoverpilot.tracking import Tracker

    pilot = sitting.pilot_named(settings.policy, settings)
    trained = None if settings.policy == sitting.PID else Path(settings.policy)
    tracker = Tracker(settings.experiment)
    mlflow = tracker.find_run(runs.mlflow_run_id(trained) if trained else None)
    terminal.announce(
        settings.simulator, settings.exam_episodes * settings.exam.duration_s, settings.exam_episodes
    )

    metrics, flight = sitting.sit_exam(pilot, settings, settings.seed, out / runs.FLIGHTS)
    picture = pictures.of_flight(out, flight, settings.exam)
    where = sitting.where(settings)
    runs.note_exam(out, trained, where, plain(settings))
    write_json(out / runs.METRICS, metrics)
    terminal.show_exam(
        f"{settings.policy}: {settings.exam.name} exam, {settings.simulator.name}, "
        f"{settings.exam_episodes} episodes",
        metrics,
        flight,
    )
    print(f"The flights, metrics.json and {picture.name} are in {out}.")

    if own_run := mlflow is None:  # the PID pilot, or a policy from another store
        mlflow = tracker.start_run(
            f"{Path(settings.policy).name}-{where.replace('/', '-')}", {"command": "evaluate"}
        )
        mlflow.log_config(plain(settings))
    assert mlflow is not None
    mlflow.log_scores(where, metrics, runs.trained_steps(trained) if trained else 0)
    mlflow.log_files([picture, out / runs.METRICS], where)
    if own_run:
        mlflow.end("FINISHED")


def next_command(settings: Config, out: Path) -> list[str]:
    return ["fly", f"policy={settings.policy}", *(settings.simulator_overrides or ["simulator=twin"])]


if __name__ == "__main__":
    cli.main("evaluate")
