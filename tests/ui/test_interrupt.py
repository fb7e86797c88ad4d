import ctypes
import runpy
import signal
import sys
from contextlib import suppress
from threading import Thread
from types import SimpleNamespace

import pytest

import ui.terminal.interrupt
from ui.terminal.console import console
from ui.terminal.interrupt import Terminated, deferred_interrupt, uninterrupted


def test_the_first_ctrl_c_is_a_request_and_the_second_aborts():
    with deferred_interrupt() as interrupted:
        signal.raise_signal(signal.SIGINT)
        assert interrupted.is_set()
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_a_library_that_swallows_every_exception_cannot_swallow_ctrl_c():
    finished = False
    with pytest.raises(KeyboardInterrupt), uninterrupted(), suppress(BaseException):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        finished = True
    assert finished


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_is_remembered_by_its_status(name, status, monkeypatch):
    if not hasattr(signal, name):
        pytest.skip("this system has no such signal")
    monkeypatch.setattr(console, "quiet", False)
    with deferred_interrupt() as interrupted:
        signal.raise_signal(getattr(signal, name))
        signal.raise_signal(signal.SIGTERM)
    with pytest.raises(Terminated, match=name) as caught:
        interrupted.raise_if_terminated()
    assert caught.value.status == status


def test_closing_a_windows_console_waits_for_the_save(monkeypatch):
    """The stand-in for kernel32 calls the handler on another thread, as Windows does."""
    handlers, order = [], []

    def set_handler(handler, add):
        (handlers.append if add else handlers.remove)(handler)

    kernel32 = SimpleNamespace(SetConsoleCtrlHandler=set_handler)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel32), raising=False)
    monkeypatch.setattr(ctypes, "WINFUNCTYPE", ctypes.CFUNCTYPE, raising=False)
    monkeypatch.setattr(signal, "SIGBREAK", getattr(signal, "SIGBREAK", signal.SIGABRT), raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(console, "quiet", False)
    on_windows = runpy.run_path(ui.terminal.interrupt.__file__)

    with on_windows["deferred_interrupt"]() as interrupted:
        [handler] = handlers
        assert not handler(0)  # Ctrl+C is left to Python.
        closing = Thread(target=lambda: order.append("killed" if handler(2) else "ignored"))
        closing.start()
        interrupted.wait()
        closing.join(0.05)
        order.append("saved")
    closing.join()
    assert (order, interrupted.terminator, handlers) == (["saved", "killed"], signal.SIGTERM, [])
