"""Writes docs/reference.md from conf/ and the commands' help: python docs/make_reference.py"""

import inspect
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from types import ModuleType

import yaml

from hoverpilot.cli.command import NAMES, help_of
from hoverpilot.config.sources import CONF
from hoverpilot.physics.aircraft import Parameters
from hoverpilot.task import features, terms

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Reference

This lists every command and its keys. It is made from `conf/` and the code by `docs/make_reference.py`.
Set a key as `key=value`, and choose a file of a group as `group=name`.
The algorithm's defaults are those of `regime=twin`.
`train`, `fly` and [each regime](training.md#regimes) change some defaults, such as the env's wind and starts.
Add `--cfg` to a command to print the values that it would run with."""
# For each group: the key under which it lands, and the file whose comments explain its keys.
GROUPS = {
    "env": ("env", "default"),
    "env/boundary": ("env.boundary", "cylinder"),
    "env/readiness": ("env.readiness", "trainer"),
    "algo": ("algo", "ppo"),
    "exam": ("exam", "calm"),
    "simulator": ("simulator", "emulator"),
    "search": ("search", "weights"),
    "fit": ("fit", "default"),
    "pid": ("pid", "default"),
}
EXPLAINED_ELSEWHERE = {
    "reward": "rewards.md",
    "routine": "routines.md",
    "aircraft": "new-aircraft.md#the-aircraft-file",
    "regime": "training.md#regimes",
    "env/observation": "environment.md",
    "scorecard": "exams.md#the-scorecard",
}
COPIES = ("exam.conditions.", "search.helpers.")  # their keys are explained under `env` and in rewards.md
NAMED_AFTER_THEIR_FILES = ("reward", "routine", "exam")  # a command's file gives them only that name
Row = tuple[str, str, str]  # a key, its default and its meaning


def keys_of(path: Path, prefix: str = "") -> list[Row]:
    text = path.read_text("utf-8")
    return list(_walk(yaml.compose(text), text, prefix))


def _walk(mapping: yaml.MappingNode, text: str, prefix: str) -> Iterator[Row]:
    lines = text.splitlines()
    for key, value in mapping.value:
        if key.value in ("defaults", "hydra") or (not prefix and key.value in NAMED_AFTER_THEIR_FILES):
            continue
        number, is_block = key.start_mark.line, isinstance(value, yaml.MappingNode) and not value.flow_style
        above = list(takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[:number])))
        _, _, beside = lines[number].partition("  # ")
        meaning = beside or " ".join(line.lstrip()[2:] for line in reversed(above))
        if is_block:
            if meaning:
                yield f"{prefix}{key.value}", "", meaning
            yield from _walk(value, text, f"{prefix}{key.value}.")
        else:
            yield (
                f"{prefix}{key.value}",
                _default(text[value.start_mark.index : value.end_mark.index]),
                meaning,
            )


def _default(written: str) -> str:
    written = " ".join(written.strip('"').split())
    return "required" if written == "???" else f"`{written}`"


def _sentence(meaning: str) -> str:
    """A unit keeps its case."""
    return meaning if re.match(r"\S*/|u ", meaning) else meaning[:1].upper() + meaning[1:]


def table(rows: list[Row]) -> str:
    lines = [f"| `{key}` | {default} | {_sentence(meaning)} |" for key, default, meaning in rows]
    return "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *lines])


def command(name: str) -> str:
    path, parts = CONF / f"{name}.yaml", [f"### {name}", help_of(name).splitlines()[0]]
    defaults = yaml.safe_load(path.read_bytes())["defaults"]
    links = {group: f"#{group.replace('/', '')}-keys" for group in GROUPS} | EXPLAINED_ELSEWHERE
    chosen = [one for entry in defaults if isinstance(entry, dict) for one in entry.items()]
    groups = [f"[`{group}={file}`]({links[group]})" for group, file in chosen if group in links]
    if "train" in defaults:
        parts.append("It takes every key of [`train`](#train), and these.")
    if groups:
        parts.append(f"Groups: {', '.join(groups)}.")
    return "\n\n".join([*parts, table(keys_of(path))])


def group(name: str) -> str:
    prefix, file = GROUPS[name]
    files = ", ".join(f"`{path.stem}`" for path in sorted((CONF / name).glob("*.yaml")))
    rows = keys_of(CONF / name / f"{file}.yaml", f"{prefix}.")
    rows = [row for row in rows if not row[0].startswith(COPIES)]
    by_command = keys_of(CONF / "task.yaml")
    rows += [row for row in by_command if name == ("env/readiness" if "readiness" in row[0] else "env")]
    if name == "simulator":
        of_realflight = keys_of(CONF / "simulator/realflight.yaml", "simulator.")
        rows += [row for row in of_realflight if row[0] in ("simulator.host", "simulator.port")]
    return "\n\n".join(
        [f"### {name} keys", f"Files: {files}. The defaults are those of `{file}`.", table(rows)]
    )


def functions(title: str, module: ModuleType) -> str:
    own = [one for one in vars(module).values() if getattr(one, "__module__", None) == module.__name__]
    rows = [f"| `{one.__name__}` | {' '.join(str(one.__doc__).split())} |" for one in own]
    return "\n".join([f"## {title}", "", "| Function | What it gives |", "|---|---|", *rows])


def aircraft_parameters() -> str:
    found = re.findall(r"^    (\w+): (.*)  # (.*)", inspect.getsource(Parameters), re.M)
    rows = [(name, "0" if "=" in declared else "required", meaning) for name, declared, meaning in found]
    words = "Thrust and slipstream are 1 in a hover, and u is the speed along the nose."
    return f"## Aircraft parameters\n\n{words}\n\n{table(rows)}"


def page() -> str:
    commands = ["## Commands", "Every command takes this key.", table(keys_of(CONF / "base.yaml"))]
    of_the_code = [functions("Term functions", terms), functions("Features", features), aircraft_parameters()]
    return (
        "\n\n".join(
            [INTRODUCTION, *commands, *map(command, NAMES), "## Groups", *map(group, GROUPS), *of_the_code]
        )
        + "\n"
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
