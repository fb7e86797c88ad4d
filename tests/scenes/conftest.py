from functools import partial

import pytest

from scenes.cavern import cavern


@pytest.fixture(autouse=True)
def small_cavern(monkeypatch):
    """Whatever opens the stress scene or its generator by name gets a hundredth of its detail."""
    monkeypatch.setattr(cavern, "crystal_cavern", partial(cavern.crystal_cavern, detail=0.01))
