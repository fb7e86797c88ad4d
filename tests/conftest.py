import os
from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--arch", choices=("cpu", "cuda"), default="cpu", help="the backend that runs kernels")
    parser.addoption("--tracer", choices=("software", "optix"), help="the default of that setting")


def pytest_configure(config):
    if tracer := config.getoption("--tracer"):
        from core import RenderSettings

        RenderSettings.tracer = RenderSettings.__init__.__kwdefaults__["tracer"] = tracer


@pytest.fixture(scope="session")
def arch(request):
    return request.config.getoption("--arch")


@pytest.fixture(scope="session")
def test_data():
    """The folder of third-party models and reference images."""
    folder = os.environ.get("WAVELIGHT_TEST_DATA")
    if not folder:
        pytest.skip("WAVELIGHT_TEST_DATA is not set")
    for part in ("assets", "references"):
        if not Path(folder, part).is_dir():
            pytest.fail(f"WAVELIGHT_TEST_DATA is {folder}, which has no {part}/")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def device(arch):
    """The started device, for tests that launch kernels of their own."""
    from core.device import backend

    return backend.start(arch)
