"""What can go wrong on the Link."""

from hoverpilot.errors import HoverPilotError


class LinkError(HoverPilotError):
    """Any failure of the Link."""


class LinkDown(LinkError, ConnectionError):
    """No whole reply came. Trying again may work."""


class LinkDropped(LinkDown):
    """Something took the connection, and then closed it or kept silent."""


class LinkBusy(LinkError):
    """Another client on this machine is flying the aircraft."""


class ProtocolError(LinkError, ValueError):
    """A message is not one that RealFlight Link would send."""


class SoapFault(LinkError):
    """RealFlight refused a call."""

    def __init__(self, summary: str, detail: str) -> None:
        super().__init__(summary, detail)
        self.summary, self.detail = summary, detail

    def __str__(self) -> str:
        return f"RealFlight answered with a SOAP fault: {self.summary}: {self.detail}"
