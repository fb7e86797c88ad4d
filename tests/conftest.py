import os
import sys
from pathlib import Path

import pytest

# Or else numpy's idle threads spin, on the core that the other worker needs.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

# Two workers take files from opposite ends of this order. Neighbours need the same kernels, so few are
# compiled twice. `...` stands for all other files, which are mostly short, and among which the workers meet.
ORDER = (
    "tests/integrator/",
    "tests/test_editing.py",
    "tests/test_inspecting.py",
    "tests/test_endurance.py",
    "tests/animation/",
    "tests/scenes/",
    "tests/shading/",
    "tests/test_budget.py",
    "tests/test_extending.py",
    ...,
    "tests/test_kernel_cache.py",
    "tests/test_combinations.py",
    "tests/render/",
    "tests/ui/",
)


def pytest_addoption(parser):
    parser.addoption("--arch", choices=("cpu", "cuda"), default="cpu", help="the backend that runs kernels")
    parser.addoption("--tracer", choices=("software", "optix"), help="the default of that setting")


def pytest_configure(config):
    if tracer := config.getoption("--tracer"):
        from core import RenderSettings

        RenderSettings.tracer = RenderSettings.__init__.__kwdefaults__["tracer"] = tracer


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    from xdist.scheduler import LoadFileScheduling

    def place(file):
        starts = [start for start in ORDER if start is not ... and file.startswith(start)]
        return ORDER.index(starts[0] if starts else ...), file

    class FromBothEnds(LoadFileScheduling):
        def _assign_work_unit(self, node):
            end = max if self.nodes.index(node) % 2 else min
            self.workqueue.move_to_end(end(self.workqueue, key=place), last=False)
            super()._assign_work_unit(node)

    return FromBothEnds(config, log) if config.getoption("dist") == "loadfile" else None


@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session):
    """A worker keeps its kernels for the next run as soon as it is idle, and not while it is being ended."""
    if hasattr(session.config, "workerinput") and "core.device.backend" in sys.modules:
        sys.modules["core.device.backend"].write_cache_and_stop()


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
