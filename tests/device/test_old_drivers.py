"""Against a stand-in for the driver, which has only the name libcuda.so.1, as in WSL2."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from core.kernel_cache.folders import CORE

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="the stand-in needs Linux and a C compiler"
)

START = """
import logging, sys
from core.device import backend
logging.basicConfig(level=logging.INFO)
print(backend.start(sys.argv[1]).arch)
"""
TIME_A_KERNEL = """
from core.device import Array, backend, kernel

@kernel
def clear(numbers: Array[int]) -> None:
    for index in range(4):
        numbers[index] = 0

driver = backend.start("auto")
start = driver.mark()
clear(Array[int].empty(4))
driver.trim()
print(driver.name, driver.milliseconds(start, driver.mark()))
"""
DROP_MARKS = """
from cuda.bindings import driver as cu
from core.device import backend

driver = backend.start("cuda")
destroyed, destroy = [], cu.cuEventDestroy
cu.cuEventDestroy = lambda event: destroyed.append(event) or destroy(event)
marks = [driver.mark() for _ in range(5)]
driver.milliseconds(*marks[:2])
del marks[:-1]
print(len(destroyed))
"""
SWITCH_A_KERNEL_OFF = """
from core.device import Array, Record, Static, backend, kernel
from core.device.language import static

class Numbers(Record):
    values: Array[int]
    is_on: Static[bool]

@kernel
def clear(numbers: Numbers) -> None:
    if static(numbers.is_on):
        for index in range(4):
            numbers.values[index] = 0

backend.start("cuda")
for is_on in (True, False):
    clear(Numbers(Array[int].empty(4), is_on))
"""
WITH_A_HELPER = """
import os, sys, time
from core.device import backend, compile_jobs, compile_time, together
from core.upload import keeping

backend.start("cuda")
os.cpu_count = lambda: 2
together.JOBS_PER_HELPER = 1
compile_time.before_compiling.append(lambda: print("compiling"))
"""
COMPILE_TOGETHER = """
def launch():
    print("launching")
    keeping.compile_copying()

sys.executable = sys.argv[1]
together._work = lambda folder: None  # This leaves all jobs to the helper.
for _ in range(2):
    together.compile_together(launch, float(sys.argv[2]))
"""
COMPILE_BESIDE = """
from core.bvh.build import members

def expected():
    return compile_jobs.missing_kernels(members.__name__, True)

print(len(expected()))
with together.compiling_beside(expected, 2**40):
    keeping.compile_copying()
    deadline = time.monotonic() + 120
    while expected() and time.monotonic() < deadline:
        time.sleep(0.1)
print(len(expected()))
"""
START_OPTIX = """
from core.device import backend
from core.device.optix import abi
backend.start("cuda")
abi.context()
"""
TRACE_WITH_OPTIX = """
from core import RenderSettings
from core.budget.plan import MemoryPlan
from core.device import backend
from core.render.device_scene import DeviceScene
from core.scene import SPHERE, SceneObject
from tests.bvh.tracing import Ray, trace_as_queues
from tests.stage import GREY, scene_of

backend.start("cuda")
scene = scene_of(SceneObject(SPHERE, GREY), settings=RenderSettings(tracer="optix", guiding=False))
trace_as_queues(DeviceScene(scene, scene.settings, MemoryPlan(scene, scene.settings)), Ray.table(1))
"""


@pytest.fixture
def run(tmp_path):
    source = Path(__file__).with_name("old_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "libcuda.so.1"], check=True)

    def run(program, *arguments, version=12000, capability=50, **more):
        (tmp_path / "program.py").write_text(program)
        variables = {
            "LD_LIBRARY_PATH": str(tmp_path),
            "PYTHONPATH": os.pathsep.join([str(CORE.parent), *sys.path]),
            "XDG_CACHE_HOME": str(tmp_path),
            "CUDA_VERSION": str(version),
            "CAPABILITY": str(capability),
        }
        command = [sys.executable, tmp_path / "program.py", *arguments]
        return subprocess.run(command, env=os.environ | variables | more, capture_output=True, text=True)

    return run


def test_the_oldest_driver_and_card_compile_and_time_a_kernel(run):
    result = run(TIME_A_KERNEL)
    assert (result.returncode, result.stdout) == (0, "Old card 1.5\n"), result.stderr


def test_a_mark_that_is_dropped_destroys_its_event_whether_or_not_it_was_read(run):
    result = run(DROP_MARKS)
    assert (result.returncode, result.stdout) == (0, "4\n"), result.stderr
    assert "Exception" not in result.stderr


def test_the_patches_fit_taichis_ptx_even_for_a_kernel_that_is_switched_off(run):
    result = run(SWITCH_A_KERNEL_OFF)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("python", "spare_bytes", "left_over"),
    [(sys.executable, "inf", 0), ("false", "inf", 2), (sys.executable, "5e8", 2)],
    ids=["works", "fails", "exceeds the budget"],
)
def test_a_process_compiles_only_what_its_helper_has_not(run, python, spare_bytes, left_over):
    result = run(WITH_A_HELPER + COMPILE_TOGETHER, python, spare_bytes)
    expected = ["launching", "launching", *["compiling"] * left_over, "launching"]
    assert result.stdout.split() == expected, result.stderr


def test_a_helper_compiles_the_expected_kernels_beside_those_that_are_launched(run):
    result = run(WITH_A_HELPER + COMPILE_BESIDE)
    assert result.stdout.split() == ["2", "compiling", "compiling", "0"], result.stderr


def test_the_oldest_driver_has_every_call_that_goes_through_the_bindings(run):
    sources = "".join(file.read_text("utf-8") for file in CORE.rglob("*.py"))
    calls = set(re.findall(r"\bcu\.(cu[A-Z]\w+)", sources))
    assert "cuLaunchKernel" in calls
    assert calls <= set(run(START, "cuda", LIST_CALLS="1").stdout.split())


@pytest.mark.parametrize(
    ("age", "cause"),
    [
        ({"version": 11080}, "is for CUDA 11.8, and Wavelight needs 12.0: install driver 525"),
        ({"capability": 35}, "Old card has compute capability 3.5, and Wavelight needs 5.0"),
    ],
)
def test_an_older_one_is_named_at_the_start_and_the_cpu_takes_over(run, age, cause):
    automatic, insisting = (run(START, arch, **age) for arch in ("auto", "cuda"))
    assert automatic.stdout == "cpu\n"
    assert cause in automatic.stderr
    assert "DeviceError: cannot render on CUDA" in insisting.stderr
    assert cause in insisting.stderr


@pytest.fixture
def optix(tmp_path):
    source = Path(__file__).with_name("optix_library.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "libnvoptix.so.1"], check=True)


def test_a_missing_optix_is_named(run):
    result = run(START_OPTIX.replace("abi.context()", "abi.LIBRARY = 'libnone.so'; abi.context()"))
    assert "DeviceError: the NVIDIA driver's libnone.so was not found" in result.stderr


def test_an_old_optix_is_named(run, optix):
    assert "lacks OptiX 8.0: install driver 535 or later" in run(START_OPTIX, OPTIX_ABI="68").stderr


def test_the_programs_compile_for_optix_and_its_errors_come_with_their_cause(run, optix):
    result = run(TRACE_WITH_OPTIX, OPTIX_ABI="105", OPTIX_FAILS="1")
    kinds = ("raygen", "anyhit", "closesthit", "intersection")
    assert result.stdout.splitlines() == [f".entry __{kind}__main" for kind in kinds], result.stderr
    assert "OptixError: launch failed: OPTIX_ERROR_LAUNCH_FAILURE: the card is gone" in result.stderr
