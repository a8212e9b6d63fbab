"""Small phrases that the verdict, the page and the figures share."""

from hoverpilot.exams.scores import SCORECARD
from hoverpilot.reports.comparison import Comparison
from hoverpilot.reports.statistics import MIN_SEEDS, Effect

CODE = "\0"  # it stands on each side of a command, as a design's name may hold a backtick
WIDEST = 40  # points; an open interval that is wider tells nobody anything


def code(text: str) -> str:
    return f"{CODE}{text}{CODE}"


def as_plain_text(text: str) -> str:
    return text.replace(CODE, "`")


def title(where: str | None) -> str:
    if where is None:
        return "each run's own exam"
    simulator, *aircraft, exam = where.split("/")
    if exam == SCORECARD:
        return "the scorecard" if simulator == "twin" else f"the exams in {_simulator(simulator)}"
    return f"{exam} in {_simulator(simulator)}" + "".join(f", on {one}" for one in aircraft)


def _simulator(name: str) -> str:
    return "RealFlight" if name == "realflight" else f"the {name}"


def heading(where: str) -> str:
    """An exam's name in a table. Only the twin's exams are the scorecard, so other means are called so."""
    return where.removeprefix("twin/").replace(f"/{SCORECARD}", "/mean")


def points(compared: Comparison, value: float) -> float:
    return value if compared.metric == "score" else 100 * value


def effect(compared: Comparison, found: Effect) -> str:
    """An effect and its interval, in points of the score that ranks."""
    size = f"{points(compared, found.effect):+z.1f}"
    if found.low is None:
        return f"{size} (an interval needs {MIN_SEEDS} runs)"
    return f"{size} ({' to '.join(interval(compared, found)) or 'too uncertain for an interval'})"


def interval(compared: Comparison, found: Effect) -> list[str]:
    """The two ends of an effect's interval, or none if it is not worth showing."""
    if found.low is None or found.high is None:
        return []
    low, high = (points(compared, value) for value in (found.low, found.high))
    return [] if found.reading == "unknown" and high - low > WIDEST else [f"{low:+z.1f}", f"{high:+z.1f}"]
