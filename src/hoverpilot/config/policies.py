"""What `policy=` and `init=` can name."""

import re
from pathlib import Path

from hoverpilot.config.plans import BUILT_IN_PILOTS
from hoverpilot.pilots.policy import folder_of
from hoverpilot.study.tracking import models


def is_function(policy: object) -> bool:
    """`module:function`. One letter before the colon is a drive."""
    return bool(re.fullmatch(r"[\w.]{2,}:\w+", str(policy))) and not Path(str(policy)).exists()


def folder(policy: Path | str) -> Path | None:
    """Where a saved policy is, fetched if it is in MLflow. Other pilots have none."""
    name = policy.as_posix() if isinstance(policy, Path) else str(policy)
    if name in BUILT_IN_PILOTS or is_function(name):
        return None
    return models.fetch(name) if name.startswith(models.SCHEMES) else folder_of(policy)


def is_local(policy: object) -> bool:
    """Whether it is a path of the user's."""
    return not str(policy).startswith(models.SCHEMES) and folder(str(policy)) == Path(str(policy))


def label(policy: str) -> str:
    return Path(policy).name if is_local(policy) else policy
