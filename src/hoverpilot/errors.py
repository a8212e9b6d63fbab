"""Errors that a user can act on. Commands print them without a traceback."""


class HoverPilotError(Exception):
    """Something went wrong, and the message says what to do about it."""


class Mistake(HoverPilotError):
    """The user will mend it and type the command again, so what the run left must not be in the way."""


class ConfigError(Mistake, ValueError):
    """A setting is missing, unknown or out of range."""


class JobsFailed(HoverPilotError):
    """Some jobs of a study failed, and the rest have finished."""


class FormatError(HoverPilotError, ValueError):
    """A stored file is absent, damaged, or from a newer release."""


class WriteError(HoverPilotError, OSError):
    """A result could not be saved."""


class Diverged(Mistake):
    """The learner's numbers have run away."""


class NotPassed(HoverPilotError):
    """A check ran to its end, and the answer is no."""


def require_version(found: object, newest: int, source: object) -> None:
    """Every format up to `newest` opens."""
    if found not in range(1, newest + 1):
        raise FormatError(
            f"{source} has format version {found}, and this HoverPilot reads up to version {newest}. "
            "If a newer release wrote it, upgrade."
        )
