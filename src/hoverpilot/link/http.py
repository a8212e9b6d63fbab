"""Just the HTTP that the Link speaks.

Its clients send bare line feeds and no Host, which HTTP libraries refuse, and a hover needs hundreds
of requests a second under one deadline each.
"""

import functools
import re

from hoverpilot.link.errors import ProtocolError

MAX_BYTES = 1_000_000
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_LENGTH = re.compile(rb"^content-length:[ \t]*(\d{1,18})[ \t]*\r?$", re.IGNORECASE | re.MULTILINE)


def read_message(received: bytes, starts_with: bytes) -> tuple[str, bytes] | None:
    """The first line and body of the message in `received`, or None while more of it is to come."""
    if not received.startswith(starts_with[: len(received)]):
        raise ProtocolError(f"expected {starts_with.decode()!r}, got {received[:40]!r}")
    if len(received) > MAX_BYTES:
        raise ProtocolError("the message is over the limit of 1 MB")
    if (end := _END_OF_HEAD.search(received)) is None:
        return None
    start = end.end()
    first_line, size = _read_head(received[:start])
    return None if len(received) < start + size else (first_line, received[start : start + size])


@functools.lru_cache(maxsize=64)  # heads differ only in their length
def _read_head(head: bytes) -> tuple[str, int]:
    first_line = head.partition(b"\n")[0].strip().decode("latin-1")[:80]
    if (length := _LENGTH.search(head)) is None:
        raise ProtocolError(f"{first_line!r} came with no Content-Length")
    if (size := int(length[1])) > MAX_BYTES:
        raise ProtocolError(f"a message of {size} bytes is over the limit of 1 MB")
    return first_line, size


def request(call: str, body: bytes) -> bytes:
    head = (
        f"POST / HTTP/1.1\r\nsoapaction: '{call}'\r\ncontent-length: {len(body)}\r\n"
        "content-type: text/xml;charset='UTF-8'\r\n\r\n"
    )
    return head.encode() + body


def response(status: str, body: bytes) -> bytes:
    # ArduPilot looks for "Content-Length: ", spelt exactly so.
    head = (
        f"HTTP/1.1 {status}\r\nContent-Type: text/xml; charset=utf-8\r\n"
        f"Content-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    )
    return head.encode() + body
