"""Runs a command with -m. Every job's config is checked before the first job starts."""

from collections.abc import Sequence
from pathlib import Path

from omegaconf import DictConfig

from hoverpilot.cli import command as commands
from hoverpilot.common import run_folder
from hoverpilot.common.validation import is_under, key_of
from hoverpilot.config import grid
from hoverpilot.config.compose import Composer
from hoverpilot.config.overrides import literal
from hoverpilot.config.yaml_files import read_yaml
from hoverpilot.errors import ConfigError
from hoverpilot.jobs import engine
from hoverpilot.jobs.launcher import Launcher

# With resume=, these count even if the sweep's first command had them too.
_CAN_BE_NEW = (
    *("seed", "seeds", "max_runs", "rank_by", "baseline", "margin"),
    *("simulator.host", "simulator.port", "env.readiness.timeout_s"),
)


def run(composer: Composer, config: DictConfig, out: Path, overrides: Sequence[str]) -> None:
    command, out = commands.load(composer.command), out.resolve()
    if config.get("out") and Path(config.out).expanduser().resolve() != out:
        raise ConfigError("resume= continues a sweep in its own folder, so out= cannot apply.")
    overrides = [*(one for one in overrides if key_of(one) != "out"), f"hydra.sweep.dir={literal(out)}"]
    is_new = not config.get("resume")
    with command.claim(out, [*command.plan.WRITES, run_folder.SWEEP, run_folder.PLANS] if is_new else []):
        plans = grid.plans(command.plan, composer, config, overrides)
        if plans[0].launches:
            raise ConfigError(
                f"{composer.command} launches its own jobs, so it cannot be swept. Leave out -m."
            )
        launcher = Launcher.chosen_in(composer, overrides, out)
        launcher.suited_to(plans)  # which refuses several jobs at once in RealFlight
        with launcher.multirun():
            if command.sweep:
                command.sweep(plans, launcher)
            else:
                launcher.save()
                engine.run(plans, command.run, launcher)


def resuming(sweep: Path, overrides: Sequence[str]) -> list[str]:
    """The overrides for resuming a sweep: those that are new, and its launcher.

    Its other Hydra settings are not taken over, as they may name code to run.
    """
    began = read_yaml(sweep / run_folder.SWEEP)["hydra"]
    again = [one for one in began["overrides"]["task"] if not is_under(key_of(one), *_CAN_BE_NEW)]
    overrides = [one for one in overrides if one not in again]
    if "hydra.launcher" in map(key_of, overrides):
        return overrides
    if (name := began["runtime"]["choices"]["hydra/launcher"]) not in ("basic", "joblib"):
        raise ConfigError(f"This sweep ran on hydra/launcher={name}. Give that again, or another.")
    return [*overrides, f"hydra/launcher={name}"]
