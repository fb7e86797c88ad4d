"""Training that is over within a tiny render."""

import pytest

from core.render.guiding import trainer

FIRST_GUIDED = 8  # By this sample, all rounds are done.


def hurry(monkeypatch: pytest.MonkeyPatch, *, always=True, rounds=(2**15, 2**15, 2**16)):
    """With `always`, the film takes each field whether it pays or not."""
    monkeypatch.setattr(trainer, "ROUNDS", rounds)
    monkeypatch.setattr(trainer, "MIN_EFFORT", 1e9)
    monkeypatch.setattr(trainer, "MAX_EFFORT", 1e9)
    if always:
        monkeypatch.setattr(trainer, "MIN_GAIN", 0.0)
