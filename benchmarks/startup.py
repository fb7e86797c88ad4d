"""Seconds from starting `app.py` until it has saved the first sample of `box.json`.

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

ROOT = Path(__file__).parent.parent


def run_once(folder: Path, arch: str) -> float:
    caches = {"XDG_CACHE_HOME": str(folder), "CUDA_CACHE_PATH": str(folder / "cuda")}
    command = [sys.executable, str(ROOT / "app.py"), str(ROOT / "tests/data/box.json"), "--headless"]
    command += ["--arch", arch, "--spp", "1", "--out", str(folder / "box.png")]
    start = time.time()
    subprocess.run(
        command, env=os.environ | caches | {"PYTHONDONTWRITEBYTECODE": ""}, check=True, capture_output=True
    )
    return (folder / "box.png").stat().st_mtime - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    arch = parser.parse_args().arch
    with tempfile.TemporaryDirectory() as folder:
        cold, *warm = (run_once(Path(folder), arch) for _ in range(4))
    print(f"Cold: {cold:.1f} s. Warm: {statistics.median(warm):.1f} s.")


if __name__ == "__main__":
    main()
