"""A fixture of the tests of USD."""

import pytest

from core.formats import load_scene


@pytest.fixture
def load(tmp_path):
    """Load the prims of a stage. Time codes run from 10 to 30, which is two seconds."""

    def load(body, units=1):
        path = tmp_path / f"stage{len(list(tmp_path.iterdir()))}.usda"
        metadata = f"metersPerUnit = {units}\nstartTimeCode = 10\nendTimeCode = 30\ntimeCodesPerSecond = 10"
        path.write_text(f"#usda 1.0\n(\n{metadata}\n)\n{body}")
        return load_scene(path)

    return load
