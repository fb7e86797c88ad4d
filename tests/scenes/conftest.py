from functools import partial

import pytest

from scenes.cavern import cavern
from scenes.forest import forest


@pytest.fixture(autouse=True)
def small_cavern(monkeypatch):
    """Whatever opens the stress scene or its generator by name gets a hundredth of its detail."""
    monkeypatch.setattr(cavern, "crystal_cavern", partial(cavern.crystal_cavern, detail=0.01))


@pytest.fixture(autouse=True)
def sparse_forest(monkeypatch):
    """Whatever opens the forest or its generator by name gets a hundredth of its plants."""
    monkeypatch.setattr(forest, "forest", partial(forest.forest, density=0.01))
