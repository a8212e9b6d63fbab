"""The Link client."""

import contextlib
import logging
import os
import socket
import tempfile
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import filelock

from hoverpilot.common.validation import parse
from hoverpilot.link import exits, http, soap
from hoverpilot.link.channels import CENTRED, Channels
from hoverpilot.link.errors import LinkBusy, LinkDown, LinkDropped, LinkError, ProtocolError, SoapFault
from hoverpilot.link.replies import parse_state
from hoverpilot.link.state import CHANNELS, FlightAxisState, RFControlAction

log = logging.getLogger(__name__)
ALL_CHANNELS = 2**CHANNELS - 1
WATCH = http.request(soap.EXCHANGE, soap.encode_exchange((0.0,) * CHANNELS, mask=0))
CLOSE_WAIT_S = 0.005
RESTORE_ATTEMPTS = 3


class RFLinkClient:
    """Takes over RealFlight's controller on `connect`, and gives it back on `close` or at exit."""

    def __init__(
        self,
        host: str | None = None,
        port: int | None = None,
        timeout_s: float = 1.0,
        channels: Channels | Mapping[str, float | str] = CENTRED,
    ) -> None:
        self.host = host or os.environ.get("RFLINK_HOST") or "127.0.0.1"
        self.port = int(os.environ.get("RFLINK_PORT") or 18083) if port is None else port
        self.timeout_s = timeout_s
        self.channels: Channels = parse(Channels, channels, "channels")
        self._channels_sent = self.channels
        # A step's polls repeat its request, and until the next frame they bring the same reply.
        self._action: RFControlAction | None = None
        self._request = WATCH
        self._latest: tuple[bytes, FlightAxisState] | None = None
        self._peer: tuple[Any, Any] | None = None
        self._lock: Any = None
        self._injected = False
        self._closing = threading.RLock()  # Windows closes us from a thread of its own

    @property
    def address(self) -> str:
        return f"{self.host}:{self.port}"

    def connect(self) -> None:
        """Take the controller. Calling it again takes back a controller that RealFlight dropped."""
        self._claim_address()
        try:
            self._restore()  # a killed client leaves its injection behind
        except LinkError:
            if not self._injected:
                self.close()
            raise
        self._injected = True  # before the call: its reply may be lost after it has acted
        self._call(soap.INJECT)

    def step(self, action: RFControlAction | None = None) -> FlightAxisState:
        """Set the sticks and return the state from before they act. None drives no channel."""
        if action is not self._action or self.channels is not self._channels_sent:
            if not isinstance(action, RFControlAction | None):
                raise TypeError(
                    f"step() takes an RFControlAction, not a {type(action).__name__}. "
                    "`RFControlAction(*sticks)` makes one, and `hoverpilot.Autopilot` flies a policy."
                )
            self._request = _drive(action, self.channels) if action else WATCH
            self._action, self._channels_sent = action, self.channels
        try:
            reply = self._post(soap.EXCHANGE, self._request)
            if self._latest is None or reply != self._latest[0]:
                self._latest = reply, parse_state(reply)
            return self._latest[1]
        except ProtocolError as error:
            raise ProtocolError(f"Bad reply from {self.address}: {error}.") from None

    def reset_aircraft(self) -> None:
        """Press RealFlight's reset button. The Hover Trainer may ignore it."""
        self._call(soap.RESET)

    def close(self) -> None:
        """Give the transmitter back. Safe to call twice, and never raises."""
        with self._closing:
            for attempt in range(1, RESTORE_ATTEMPTS + 1):
                try:
                    if self._injected:
                        self._restore()
                    break
                except LinkError as error:
                    if attempt == RESTORE_ATTEMPTS:
                        log.warning(
                            "Could not give the transmitter back; `hoverpilot doctor` will. %s", error
                        )
            self._injected = False
            if self._lock is not None:
                self._lock.release()
                self._lock = None
            exits.cancel(self.close)

    def __enter__(self) -> Self:
        self.connect()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _claim_address(self) -> None:
        if self._lock is not None:
            return
        ip = self._resolve()[1][0].replace(":", "_")
        file = Path(tempfile.gettempdir(), f"hoverpilot-link-{ip}-{self.port}.lock")
        lock = filelock.FileLock(file, mode=0o666, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise LinkBusy(
                f"Another HoverPilot client on this machine is using {self.address}. "
                "One aircraft takes one pilot: stop the other, or run the jobs in series."
            ) from None
        self._lock = lock
        exits.on_exit(self.close)

    def _resolve(self) -> tuple[Any, Any]:
        if self._peer is None:
            try:
                found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
            except (OSError, UnicodeError) as error:
                raise LinkDown(f"Cannot find the host {self.host!r}: {error}.") from None
            family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
            self._peer = family, address
        return self._peer

    def _restore(self) -> None:
        try:
            self._call(soap.RESTORE)
        except SoapFault as fault:
            if fault.detail != soap.NOTHING_TO_RESTORE[1]:
                raise

    def _call(self, call: str) -> None:
        try:
            answer = soap.parse_body(self._post(call, http.request(call, soap.encode_call(call))))
            if not answer.tag.endswith(f"{call}Response"):
                raise ProtocolError(f"it answered {call} with <{answer.tag[:60]}>")
        except ProtocolError as error:
            raise ProtocolError(f"{self.address} is not RealFlight Link: {error}. Check the port.") from None

    def _post(self, call: str, request: bytes) -> bytes:
        family, address = self._resolve()
        started = time.perf_counter()
        received, reply, failure = b"", None, LinkDown
        try:
            with socket.socket(family) as connection:
                connection.settimeout(self.timeout_s)
                connection.connect(address)
                failure = LinkDropped
                connection.sendall(request)
                while reply is None:
                    connection.settimeout(max(started + self.timeout_s - time.perf_counter(), 1e-6))
                    if not (chunk := connection.recv(65536)):
                        raise ConnectionResetError("it closed the connection early")
                    if time.perf_counter() > started + self.timeout_s:
                        raise TimeoutError
                    received += chunk
                    reply = http.read_message(received, b"HTTP/")
                # Whoever closes first keeps the port for minutes, and we would run out of ours.
                connection.settimeout(CLOSE_WAIT_S)
                with contextlib.suppress(OSError):
                    connection.recv(1)
        except OSError as error:
            if isinstance(error, ConnectionResetError):  # which can come so soon that `connect` raises it
                failure = LinkDropped
            cause = f"no reply in {self.timeout_s:g} s" if isinstance(error, TimeoutError) else error
            raise failure(
                f"RealFlight Link at {self.address} did not answer {call}: {cause}. "
                "Is RealFlight running with Link enabled? `hoverpilot doctor` says more."
            ) from None
        first_line, body = reply
        if first_line.split()[1:2] not in (["200"], ["500"]):
            raise ProtocolError(f"it answered {first_line!r}")
        return body


def _drive(action: RFControlAction, channels: Channels) -> bytes:
    return http.request(soap.EXCHANGE, soap.encode_exchange(action.to_channels(channels), ALL_CHANNELS))
