"""The Link's SOAP messages, in both directions."""

import math
import operator
from collections.abc import Sequence
from dataclasses import fields
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from hoverpilot.link.errors import ProtocolError, SoapFault
from hoverpilot.link.http import MAX_BYTES
from hoverpilot.link.state import FlightAxisState

RESTORE = "RestoreOriginalControllerDevice"
INJECT = "InjectUAVControllerInterface"
RESET = "ResetAircraft"
EXCHANGE = "ExchangeData"

NOTHING_TO_RESTORE = ("Error restoring controller device", "Pointer to original controller device is null")
ALREADY_INJECTED = ("Error setting new controller interface", "Preexisting controller reference")
NOT_INJECTED = ("Error setting channel values", "RealFlight Link controller has not been instantiated")

_SOAP = "http://schemas.xmlsoap.org/soap/envelope/"
_SCHEMAS = (
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xsd="http://www.w3.org/2001/XMLSchema"'
)
_REQUEST = (
    f'<?xml version="1.0" encoding="UTF-8"?><soap:Envelope xmlns:soap="{_SOAP}" {_SCHEMAS}>'
    "<soap:Body>%s</soap:Body></soap:Envelope>"
)
_REPLY = (
    f'<?xml version="1.0" encoding="UTF-8"?>\n<SOAP-ENV:Envelope xmlns:SOAP-ENV="{_SOAP}" '
    f'xmlns:SOAP-ENC="http://schemas.xmlsoap.org/soap/encoding/" {_SCHEMAS}>'
    "<SOAP-ENV:Body>%s</SOAP-ENV:Body></SOAP-ENV:Envelope>"
)

_NUMBERS = [f.name for f in fields(FlightAxisState) if f.type is float]
_FLAGS = [f.name for f in fields(FlightAxisState) if f.type is bool]
TAGS = {f.name: f.name.replace("_", "-") for f in fields(FlightAxisState)}
_NUMBERS_XML = "".join(f"<{TAGS[name]}>%.17G</{TAGS[name]}>" for name in _NUMBERS)
_numbers_of = operator.attrgetter(*_NUMBERS)


def _decode(message: bytes) -> str:
    if len(message) > MAX_BYTES:
        raise ProtocolError("the message is over the limit of 1 MB")
    try:
        return message.decode()
    except UnicodeDecodeError as error:
        raise ProtocolError(f"the message is not well-formed XML ({error})") from None


def parse_body(message: bytes) -> ElementTree.Element:
    """The one element inside a message's SOAP Body. A fault is raised."""
    text = _decode(message)
    if "<!DOCTYPE" in text or "\0" in text:  # with NULs, the parser would take it for UTF-16
        raise ProtocolError("XML with a DTD or a NUL is refused")
    try:
        body = ElementTree.fromstring(text).find(f"{{{_SOAP}}}Body")
    except ElementTree.ParseError as error:
        raise ProtocolError(f"the message is not well-formed XML ({error})") from None
    if body is None or len(body) == 0:
        raise ProtocolError("the message has no SOAP Body")
    if body[0].tag == f"{{{_SOAP}}}Fault":
        raise SoapFault(body[0].findtext("faultstring", ""), body[0].findtext("detail", ""))
    return body[0]


def parse_number(tag: str, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ProtocolError(f"{tag} is not a finite number: {text[:40]!r}")
    return value


def encode_call(call: str) -> bytes:
    return (_REQUEST % f"<{call}><a>1</a><b>2</b></{call}>").encode()


def encode_exchange(channels: Sequence[float], mask: int) -> bytes:
    items = "<item>%.6f</item>" * len(channels) % tuple(channels)
    inputs = (
        f"<m-selectedChannels>{mask}</m-selectedChannels><m-channelValues-0to1>{items}</m-channelValues-0to1>"
    )
    return (_REQUEST % f"<{EXCHANGE}><pControlInputs>{inputs}</pControlInputs></{EXCHANGE}>").encode()


def parse_exchange(call: ElementTree.Element) -> dict[int, float]:
    """The channels that an ExchangeData request drives, by number."""
    mask = int(parse_number("m-selectedChannels", call.findtext(".//m-selectedChannels", "")))
    values = [parse_number("item", item.text or "") for item in call.iter("item")]
    return {number: value for number, value in enumerate(values) if mask >> number & 1}


def encode_acknowledgement(call: str) -> bytes:
    return (_REPLY % f"<{call}Response><unused>0</unused></{call}Response>").encode()


def encode_fault(summary: str, detail: str) -> bytes:
    fault = (
        f"<SOAP-ENV:Fault><faultcode>SOAP-ENV:Server</faultcode><faultstring>{escape(summary)}</faultstring>"
        f"<detail>{escape(detail)}</detail></SOAP-ENV:Fault>"
    )
    return (_REPLY % fault).encode()


def encode_state(state: FlightAxisState) -> bytes:
    items = "".join([f"<item>{value:.17G}</item>" for value in state.m_channelValues_0to1])
    *flags, button = [
        f"<{TAGS[name]}>{'true' if getattr(state, name) else 'false'}</{TAGS[name]}>" for name in _FLAGS
    ]
    data = (
        "<ReturnData><m-previousInputsState><m-selectedChannels>-1</m-selectedChannels>"
        '<m-channelValues-0to1 xsi:type="SOAP-ENC:Array" '
        f'SOAP-ENC:arrayType="xsd:double[{len(state.m_channelValues_0to1)}]">{items}</m-channelValues-0to1>'
        f"</m-previousInputsState><m-aircraftState>{_NUMBERS_XML % _numbers_of(state)}{''.join(flags)}"
        f"<m-currentAircraftStatus>{escape(state.m_currentAircraftStatus)}</m-currentAircraftStatus>"
        f"</m-aircraftState><m-notifications>{button}</m-notifications></ReturnData>"
    )
    return (_REPLY % data).encode()
