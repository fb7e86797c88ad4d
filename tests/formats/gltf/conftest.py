import pytest

from tests.formats.gltf.builder import Builder


@pytest.fixture
def model(tmp_path):
    return Builder(tmp_path)
