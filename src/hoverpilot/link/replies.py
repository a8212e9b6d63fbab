"""Decodes the replies to ExchangeData. Nothing is ever filled in: a missing field is an error."""

import math
from dataclasses import fields
from typing import Any

from hoverpilot.link import soap
from hoverpilot.link.errors import ProtocolError
from hoverpilot.link.state import FlightAxisState

_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def _parse_flag(tag: str, text: str) -> bool:
    if text not in _BOOLEANS:
        raise ProtocolError(f"{tag} is neither true nor false: {text[:40]!r}")
    return _BOOLEANS[text]


_PARSERS: dict[Any, Any] = {float: soap.parse_number, bool: _parse_flag, str: lambda tag, text: text}
_FIELDS = [(soap.TAGS[f.name], _PARSERS[f.type]) for f in fields(FlightAxisState) if f.type in _PARSERS]


def parse_state(reply: bytes) -> FlightAxisState:
    body = soap.parse_body(reply)
    texts = {element.tag: element.text or "" for element in body.iter()}
    try:
        values = [parse(tag, texts[tag].strip()) for tag, parse in _FIELDS]
    except KeyError as error:
        raise ProtocolError(f"the reply is missing the field {error.args[0]}") from None
    channels = tuple(soap.parse_number("item", item.text or "") for item in body.iter("item"))
    state = FlightAxisState(channels, *values)
    if abs(math.hypot(*state.quaternion) - 1) > 0.05:
        raise ProtocolError(f"m-orientationQuaternion is not a rotation: {state.quaternion}")
    return state
