"""What a trial of the two tracers has found, and keeping that for later runs."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from core.device.backend import driver
from core.device.cuda_library import cuda_version
from core.kernel_cache.folders import code_folder
from core.scene.features import SceneFeatures
from core.upload.scene import UploadedScene

CLEAR_GAIN = 1.1  # OptiX must be this many times as fast, to be worth its memory and beyond timing's noise.
SMALL_SCENE = 2**12  # Primitives. Below that, their number hardly matters.
LONGEST_TRIAL_SECONDS = 60


class Case(NamedTuple):
    """All that one verdict holds for. Most edits leave it as it is."""

    scene: str
    features: SceneFeatures
    size: int  # It grows by one for eight times the primitives.

    @staticmethod
    def of(scene: UploadedScene) -> "Case":
        primitives = max(scene.shapes.storage.primitives, SMALL_SCENE)
        return Case(scene.name, scene.features, (primitives.bit_length() - 1) // 3)


@dataclass(frozen=True)
class Verdict:
    software_ms: float = 0.0  # Of a sample. Both are 0 if they were not measured.
    optix_ms: float = 0.0
    fault: str = ""  # Why OptiX cannot be used, however fast it is.

    @property
    def is_for_optix(self) -> bool:
        return not self.fault and CLEAR_GAIN * self.optix_ms < self.software_ms


CRASHED = Verdict(fault="its trial once ended the process")  # It is on record for as long as a trial runs.


def is_being_tried(case: Case) -> bool:
    """Whether another process, such as a worker on the next card, may be in the middle of that trial."""
    with suppress(OSError):
        if recall(case) == CRASHED and (file := _file(case)):
            return abs(time.time() - file.stat().st_mtime) < LONGEST_TRIAL_SECONDS
    return False


def recall(case: Case) -> Verdict | None:
    with suppress(OSError, ValueError, TypeError):
        if file := _file(case):
            return Verdict(**json.loads(file.read_bytes()))
    return None


def remember(case: Case, verdict: Verdict) -> None:
    with suppress(OSError):
        if file := _file(case):
            file.write_text(json.dumps(asdict(verdict)), "ascii")


def forget(case: Case) -> None:
    with suppress(OSError):
        if file := _file(case):
            file.unlink()


def _file(case: Case) -> Path | None:
    """Give a verdict's file. Another card, another CUDA or other kernels each have their own."""
    key = ascii((driver().name, cuda_version(), case)).encode()
    folder = code_folder()
    return folder and folder / f"tracer-{hashlib.sha256(key).hexdigest()[:16]}.json"
