"""Serves an `Emulator` over TCP: one request a connection, and idle connections block nobody."""

import contextlib
import itertools
import selectors
import socket
import threading
import time
from collections.abc import Iterator
from typing import Self

from hoverpilot.emulator.realflight import Emulator
from hoverpilot.errors import HoverPilotError
from hoverpilot.link import ProtocolError, http, soap

TICK_S = 0.02
MAX_CONNECTIONS = 64
SPLIT_BYTES = 1000


class LinkServer:
    """Port 0 takes a free port. As a context manager, it serves from a thread."""

    def __init__(self, emulator: Emulator, host: str = "127.0.0.1", port: int = 0) -> None:
        self.emulator = emulator
        try:
            self._listener = socket.create_server((host, port))
        except OSError as error:
            raise HoverPilotError(f"Cannot listen on {host}:{port}: {error}. Try another port=.") from None
        self._listener.setblocking(False)
        self.host, self.port = self._listener.getsockname()[:2]
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._received: dict[socket.socket, bytes] = {}
        self._stopping = threading.Event()
        self._error: HoverPilotError | None = None
        self._thread = threading.Thread(
            target=self._serve_in_the_background, name="link-emulator", daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        if self._error:  # such as a mistake in a user's physics, which says more than the Link's fault does
            raise self._error from None

    def serve(self) -> None:
        with self._closing():
            while not self._stopping.is_set():
                self._tick()

    def _serve_in_the_background(self) -> None:
        """After an error it answers with faults, as a client would wait for a dead Link to come back."""
        with self._closing():
            while not self._stopping.is_set():
                try:
                    self._tick()
                except HoverPilotError as error:
                    self._error = error

    @contextlib.contextmanager
    def _closing(self) -> Iterator[None]:
        with self._listener, self._selector:
            try:
                yield
            finally:
                for connection in list(self._received):
                    self._close(connection)

    def _tick(self) -> None:
        ready = self._selector.select(TICK_S)
        if not self._error:
            self.emulator.catch_up()
        for key, _ in ready:
            if key.fileobj is self._listener:
                self._accept()
            elif isinstance(key.fileobj, socket.socket) and key.fileobj in self._received:
                self._read(key.fileobj)

    def _accept(self) -> None:
        try:
            connection, _ = self._listener.accept()
        except OSError:  # the client has already gone
            return
        if len(self._received) >= MAX_CONNECTIONS:
            self._close(next(iter(self._received)))
        connection.settimeout(1.0)
        self._received[connection] = b""
        self._selector.register(connection, selectors.EVENT_READ)

    def _read(self, connection: socket.socket) -> None:
        try:
            if chunk := connection.recv(65536):
                self._received[connection] += chunk
                request = http.read_message(self._received[connection], b"POST ")
                outage = self.emulator.outage
                if request is None or outage == "hang":
                    return
                if outage not in ("drop", "restart"):
                    _, body = request
                    self._send(connection, http.response(*self._answer(body)))
        except ProtocolError as error:
            with contextlib.suppress(OSError):
                fault = soap.encode_fault("Bad request", str(error))
                connection.sendall(http.response("400 Bad Request", fault))
        except OSError:
            pass  # a client that vanishes is its own problem
        self._close(connection)

    def _answer(self, body: bytes) -> tuple[str, bytes]:
        if self._error:
            return "500 Internal Server Error", soap.encode_fault("The emulator failed", str(self._error))
        return self.emulator.answer(body)

    def _send(self, connection: socket.socket, reply: bytes) -> None:
        quirks = self.emulator.quirks
        if quirks.latency_s and not self.emulator.lockstep:
            time.sleep(quirks.latency_s)
        if not quirks.split_replies:
            connection.sendall(reply)
            return
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        cuts = [0, 20, *range(SPLIT_BYTES, len(reply), SPLIT_BYTES), len(reply)]  # the first is in the header
        for start, end in itertools.pairwise(cuts):
            connection.sendall(reply[start:end])
            time.sleep(1e-5)

    def _close(self, connection: socket.socket) -> None:
        self._selector.unregister(connection)
        del self._received[connection]
        connection.close()
