"""Decodes the replies to ExchangeData. Nothing is ever filled in: a missing field is an error."""

import functools
import math
import operator
import re
from itertools import chain, repeat

from hoverpilot.link import soap
from hoverpilot.link.errors import ProtocolError
from hoverpilot.link.soap import FLAG_TAGS, NUMBER_TAGS
from hoverpilot.link.state import FlightAxisState

_PLAIN = r">([\w.+-]++)</"
_VALUE = re.compile(_PLAIN + "(?=m-|item>)", re.ASCII)
_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


def parse_state(reply: bytes) -> FlightAxisState:
    return StateParser().parse(reply)


class StateParser:
    """One server's replies differ only in their values, so the XML parser reads the markup just once."""

    def __init__(self) -> None:
        self._latest: _Layout | None = None
        self._usual: _Layout | None = None

    def parse(self, reply: bytes) -> FlightAxisState:
        text = soap.decode(reply)
        if self._usual and (match := self._usual.pattern.fullmatch(text)):
            return self._usual.state(match.groups())
        pieces = tuple(_VALUE.split(text))
        layout = _layout(pieces[::2])
        if layout is self._latest:  # a pattern is slow to compile, so the markup must come twice in a row
            self._usual = layout
        self._latest = layout
        return layout.state(pieces[1::2])


class _Layout:
    """Where each field lies among the values that `markup` surrounds."""

    def __init__(self, markup: tuple[str, ...]) -> None:
        self._markup = markup
        blanks = [f"\ue000{number}" for number in range(len(markup) - 1)]  # a private-use character
        data = soap.parse_body(("".join(map("{}>{}</".format, markup, blanks)) + markup[-1]).encode())
        by_tag = {element.tag: element.text or "" for element in data.iter()}
        try:
            texts = [by_tag[tag] for tag in ("m-currentAircraftStatus", *FLAG_TAGS, *NUMBER_TAGS)]
        except KeyError as error:
            raise ProtocolError(f"the reply is missing the field {error.args[0]}") from None
        texts += [item.text or "" for item in data.iter("item")]
        place = {text: number for number, text in enumerate(dict.fromkeys(blanks + texts))}
        self._select = operator.itemgetter(*map(place.get, texts))
        self._literals = tuple(place)[len(blanks) :]  # left in the markup, for a space or an entity

    @functools.cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(_PLAIN.join(map(re.escape, self._markup)), re.ASCII)

    def state(self, values: tuple[str, ...]) -> FlightAxisState:
        texts = self._select(values + self._literals)
        *flags, button = _flags(texts[1 : 1 + len(FLAG_TAGS)])
        numbers = _numbers(texts[1 + len(FLAG_TAGS) :])
        named, channels = numbers[: len(NUMBER_TAGS)], numbers[len(NUMBER_TAGS) :]
        state = FlightAxisState(channels, *named, *flags, texts[0].strip(), button)  # type: ignore[arg-type, call-arg]
        if abs(math.hypot(*state.quaternion) - 1) > 0.05:
            raise ProtocolError(f"m-orientationQuaternion is not a rotation: {state.quaternion}")
        return state


_layout = functools.lru_cache(maxsize=4)(_Layout)


def _numbers(texts: tuple[str, ...]) -> tuple[float, ...]:
    try:
        if math.isfinite(sum(numbers := tuple(map(float, texts)))):
            return numbers
    except ValueError:
        pass
    return tuple(map(soap.parse_number, chain(NUMBER_TAGS, repeat("item")), texts))  # names the culprit


@functools.lru_cache(maxsize=16)
def _flags(texts: tuple[str, ...]) -> tuple[bool, ...]:
    for tag, text in zip(FLAG_TAGS, texts, strict=True):
        if text.strip() not in _BOOLEANS:
            raise ProtocolError(f"{tag} is neither true nor false: {text[:40]!r}")
    return tuple(_BOOLEANS[text.strip()] for text in texts)
