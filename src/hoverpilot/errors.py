"""Errors that a user can act on. Commands print them without a traceback."""


class HoverPilotError(Exception):
    """Something went wrong, and the message says what to do about it."""


class ConfigError(HoverPilotError, ValueError):
    """A setting is missing, unknown or out of range."""


class FormatError(HoverPilotError, ValueError):
    """A stored file is absent, damaged, or from a newer release."""


def require_version(found: object, supported: int, source: object) -> None:
    if found != supported:
        raise FormatError(
            f"{source} has format version {found}, and this HoverPilot reads version {supported}. "
            "If a newer release wrote it, upgrade."
        )
