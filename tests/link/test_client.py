import signal
import socket

import pytest
from support import answering, dead_port, running, sends_signals

from hoverpilot import factory
from hoverpilot.link import LinkBusy, LinkDown, ProtocolError, RFLinkClient, SoapFault, http


@pytest.fixture
def server():
    with factory.make_emulator(["simulator.clock=lockstep"]) as serving:
        yield serving


def test_the_transmitter_is_given_back_after_an_exception(server):
    with pytest.raises(ZeroDivisionError), RFLinkClient(server.host, server.port):
        assert server.emulator.injected
        raise ZeroDivisionError
    assert not server.emulator.injected


@sends_signals
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_script_that_never_closes_gives_it_back_on_a_signal(server, name):
    script = (
        "import signal, time; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "signal.signal(signal.SIGHUP, signal.SIG_DFL);"
        "from hoverpilot.link import RFLinkClient;"
        f"RFLinkClient('127.0.0.1', {server.port}).connect(); print(flush=True); time.sleep(60)"
    )
    with running("-c", script) as process:
        process.stdout.readline()
        assert server.emulator.injected
        process.send_signal(getattr(signal, name))
        process.wait(30)
    assert not server.emulator.injected


@pytest.mark.parametrize("event", [1, 2], ids=["Ctrl-Break", "console closed"])
def test_a_windows_console_event_gives_it_back_while_the_main_thread_is_busy(server, event):
    # As Windows does it: on a new thread, with no exit handlers afterwards.
    script = (
        "import os, signal, threading, time; from hoverpilot.link import RFLinkClient, exits;"
        f"RFLinkClient('127.0.0.1', {server.port}).connect(); exits.UNWIND_S = 0;"
        "signal.signal(exits.STOP_SIGNALS[-1], lambda *_: None);"
        f"threading.Thread(target=lambda: os._exit(7 * exits.on_console_event({event}))).start();"
        "time.sleep(60)"
    )
    with running("-c", script) as process:
        assert process.wait(60) == 7
    assert not server.emulator.injected


def test_a_second_client_is_refused_under_any_name_and_disturbs_nothing(server):
    with RFLinkClient("127.0.0.1", server.port) as first:
        second = RFLinkClient("localhost", server.port)
        with pytest.raises(LinkBusy):
            second.connect()
        second.close()
        assert first.step().m_flightAxisControllerIsActive
    with second:
        assert second.step().m_flightAxisControllerIsActive


def test_a_fault_is_never_a_state(server):
    with pytest.raises(SoapFault, match="has not been instantiated"):
        RFLinkClient(server.host, server.port).step()


def test_the_address_defaults_to_the_environment(monkeypatch):
    assert RFLinkClient().address == "127.0.0.1:18083"
    monkeypatch.setenv("RFLINK_HOST", "localhost")
    monkeypatch.setenv("RFLINK_PORT", "5")
    assert RFLinkClient().address == "localhost:5"


def test_a_closed_or_silent_port_is_named():
    with dead_port() as port, pytest.raises(LinkDown, match=f"127.0.0.1:{port}"):
        RFLinkClient("127.0.0.1", port).connect()
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(LinkDown, match="no reply in"),
    ):
        RFLinkClient(*silent.getsockname(), timeout_s=0.05).connect()


@pytest.mark.parametrize(
    "reply",
    [
        b"SSH-2.0-OpenSSH\r\n",
        http.response("404 Not Found", b""),
        http.response("200 OK", b"<html></html>"),
        b"HTTP/1.1 200 OK\r\nContent-Length: 1000001\r\n\r\n",
    ],
)
def test_a_port_that_is_not_realflight_is_refused(reply):
    with answering(reply) as port, pytest.raises(ProtocolError, match="is not RealFlight Link"):
        RFLinkClient("127.0.0.1", port).connect()
