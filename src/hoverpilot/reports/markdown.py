"""A verdict as Markdown, for verdict.md and MLflow, and as plain text."""

import re
from collections.abc import Iterator, Sequence

from hoverpilot.reports import phrases, tables
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.verdict import Verdict

FILE = "verdict.md"


def of(verdict: Verdict, compared: Comparison) -> str:
    """The content of verdict.md, in which git can show changes."""
    shown = [compared.ranked_by, *compared.scorecard_exams] if compared.ranked_by else []
    title, header, rows = tables.ranking(compared, shown)
    headline, *rest = map(_escaped, verdict.sentences)
    parts = [f"# {headline}", " ".join(rest), "\n".join(_table(verdict.header, verdict.rows))]
    parts += [*map(_escaped, verdict.notes), f"{title}:", "\n".join(_table(header, rows))]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_plain_text(verdict: Verdict) -> str:
    """For a terminal, where each row is a line that it can wrap, and from which a command can be pasted."""
    lines = [*verdict.sentences, ""]
    for row in verdict.rows:
        to_try = f"Try: {row.to_try}" if row.to_try else ""
        lines.append(
            " ".join(filter(None, [f"- {row.name}:", row.effect, f"{row.reading}.", row.why, to_try]))
        )
    return phrases.as_plain_text("\n".join([*lines, *(["", *verdict.notes] if verdict.notes else [])]))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield "| " + " | ".join(_escaped(cell).replace("|", r"\|") for cell in row) + " |"


def _escaped(text: str) -> str:
    """A user's names stay text, and our own commands become code."""
    parts = " ".join(text.split()).split(phrases.CODE)
    parts[::2] = [re.sub(r"[\\<>\[\]*&`~]|\b_|_\b", r"\\\g<0>", part) for part in parts[::2]]
    parts[1::2] = map(_as_code, parts[1::2])
    return "".join(parts)


def _as_code(command: str) -> str:
    fence = "`" + max(re.findall("`+", command), default="")
    return f"{fence} {command} {fence}" if "`" in command else f"`{command}`"
