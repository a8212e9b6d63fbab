"""The ways in which a process is told to end, none of which may leave the transmitter dead."""

import atexit
import ctypes
import functools
import signal
import sys
import threading
import time
from collections.abc import Callable

# `kill`, a terminal that closes, and Windows's Ctrl-Break. By default these skip Python's exit handlers.
STOP_SIGNALS = tuple(
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
)
CTRL_C_EVENT, CTRL_BREAK_EVENT = 0, 1
UNWIND_S = 4.0  # Windows allows five after its console is closed
_duties: list[Callable[[], None]] = []


def on_exit(duty: Callable[[], None]) -> None:
    """Call `duty` as the process ends, perhaps from another thread."""
    _duties.append(duty)
    atexit.register(duty)
    if threading.current_thread() is threading.main_thread():
        for number in STOP_SIGNALS:
            # Only in a program that handles none itself. Our commands handle them in engine/signals.py.
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
    _watch_console()


def cancel(duty: Callable[[], None]) -> None:
    atexit.unregister(duty)
    if duty in _duties:
        _duties.remove(duty)


def on_console_event(event: int) -> bool:
    """Windows calls this on a new thread. Unless it was a key, the process ends when this returns."""
    if event == CTRL_C_EVENT or not _duties:
        return False
    # The main thread may be asleep or busy, so do not leave the duties to it.
    signal.raise_signal(STOP_SIGNALS[-1])
    for duty in _duties.copy():
        duty()
    if event != CTRL_BREAK_EVENT:
        time.sleep(UNWIND_S)  # for the main thread to save its work
    return True


@functools.cache  # which also keeps the callback alive
def _watch_console() -> object:
    callback = None
    if sys.platform == "win32":
        callback = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_console_event)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(callback, True)
    return callback
