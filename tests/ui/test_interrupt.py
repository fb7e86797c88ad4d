import signal
from contextlib import suppress

import pytest

from ui.interrupt import deferred_interrupt, uninterrupted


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
