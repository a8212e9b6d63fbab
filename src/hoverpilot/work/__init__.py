"""Each command's work, as a function from a plan to a result. Nothing here prints."""

import contextlib
from collections.abc import Callable, Iterator

# Given a title and a total, it yields `update(done, note="")`.
Progress = Callable[[str, float], contextlib.AbstractContextManager[Callable[..., None]]]


@contextlib.contextmanager
def quietly(title: str, total: float) -> Iterator[Callable[..., None]]:
    yield lambda *_: None
