"""The emulator's transmitter, when that is the view's page. radio.html is the other end."""

import contextlib
import json
import threading
import time
from http import HTTPStatus
from pathlib import Path
from string import Template

from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from hoverpilot.common.validation import parse
from hoverpilot.emulator.settings import Hold
from hoverpilot.errors import ConfigError
from hoverpilot.flight.state import AILERON, THROTTLE

HOST = "127.0.0.1"
SILENT_S = 1.0  # a page that has sent nothing for this long has hung


class BrowserRadio:
    """It listens on loopback. A browser names the page that connects, and only ours is let in."""

    def __init__(self, sticks: tuple[float, float, float, float]) -> None:
        self._hold, self._heard_at = Hold(1.0, sticks), -SILENT_S
        self._pages: tuple[str, ...] = ()
        self._server = serve(self._listen, HOST, 0, process_request=self._refuse_strangers, max_size=1000)
        self.port = self._server.socket.getsockname()[1]
        page = Template(Path(__file__).with_name("radio.html").read_text("utf-8"))
        self.page = page.substitute(port=self.port, aileron=sticks[AILERON], throttle=sticks[THROTTLE])
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def let_in(self, page: str) -> None:
        self._pages = page, page.replace(HOST, "localhost")

    def __call__(self) -> Hold:
        return self._hold

    @property
    def is_away(self) -> bool:
        """The page is closed, or has lost the focus."""
        return time.monotonic() - self._heard_at > SILENT_S

    def close(self) -> None:
        self._server.shutdown()

    def _refuse_strangers(self, page: ServerConnection, request: Request) -> Response | None:
        is_ours = any(request.headers.get_all("Origin") == [ours] for ours in self._pages)
        if is_ours:
            return None
        return page.respond(HTTPStatus.FORBIDDEN, "Only the view's own page has the sticks.")

    def _listen(self, page: ServerConnection) -> None:
        """Each message is a `Hold`, or null as the page loses the focus."""
        with contextlib.suppress(ConnectionClosed, ValueError, ConfigError):
            for message in page:
                if (sent := json.loads(message)) is None:
                    self._heard_at = -SILENT_S
                else:
                    self._hold, self._heard_at = parse(Hold, sent), time.monotonic()
