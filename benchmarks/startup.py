"""Seconds from starting `app.py` until it has saved the first sample of a scene, with default settings.

The cold run has empty caches, both Wavelight's and the CUDA driver's. The warm figure is the median of three
more runs, with Python's bytecode cached as usual.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.suite import HELMET, data_path

ROOT = Path(__file__).parent.parent


def run_once(scene: Path, folder: Path, arch: str) -> float:
    caches = {"XDG_CACHE_HOME": str(folder), "CUDA_CACHE_PATH": str(folder / "cuda")}
    command = [sys.executable, str(ROOT / "app.py"), str(scene), "--headless"]
    command += ["--arch", arch, "--spp", "1", "--out", str(folder / "first.png")]
    start = time.time()
    run = subprocess.run(
        command, env=os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}, capture_output=True, text=True
    )
    if run.returncode:
        raise SystemExit(run.stderr)
    return (folder / "first.png").stat().st_mtime - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", type=Path, help=f"by default, $WAVELIGHT_TEST_DATA/{HELMET}")
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    flags = parser.parse_args()
    scene = flags.scene or data_path(HELMET)
    with tempfile.TemporaryDirectory() as folder:
        cold, *warm = (run_once(scene, Path(folder), flags.arch) for _ in range(4))
    print(f"{scene.name}. Cold: {cold:.1f} s. Warm: {statistics.median(warm):.1f} s.")


if __name__ == "__main__":
    main()
