"""RealFlight Link: the wire format and a client. Wire names, degrees and the X/Y swap stop here."""

from hoverpilot.link.channels import Channels
from hoverpilot.link.client import RFLinkClient
from hoverpilot.link.errors import LinkBusy, LinkDown, LinkDropped, LinkError, ProtocolError, SoapFault
from hoverpilot.link.replies import parse_state
from hoverpilot.link.state import FlightAxisState, RFControlAction

__all__ = [
    "Channels",
    "FlightAxisState",
    "LinkBusy",
    "LinkDown",
    "LinkDropped",
    "LinkError",
    "ProtocolError",
    "RFControlAction",
    "RFLinkClient",
    "SoapFault",
    "parse_state",
]
