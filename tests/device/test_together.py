"""The processes that compile kernels beside the renderer's own."""

import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

from core.device import together


def test_a_helper_that_hangs_is_ended_and_the_launch_goes_on(monkeypatch):
    helpers, launches = [], []
    popen = subprocess.Popen

    def hanging(_, **options):
        helpers.append(popen([sys.executable, "-c", "import time; time.sleep(20)"], **options))
        return helpers[-1]

    @contextmanager
    def collecting_jobs():
        yield [SimpleNamespace(size=1, run=int)] * 2 * together.JOBS_PER_HELPER

    monkeypatch.setattr(subprocess, "Popen", hanging)
    monkeypatch.setattr(together, "collecting_jobs", collecting_jobs)
    monkeypatch.setattr(together.os, "cpu_count", lambda: 3)
    monkeypatch.setattr(together.backend, "driver", lambda: SimpleNamespace(free_bytes=lambda: 2**40))
    monkeypatch.setattr(together, "most_helpers", 2)
    monkeypatch.setattr(together, "PATIENCE_SECONDS", 0.05)
    together.compile_together(lambda: launches.append([helper.poll() for helper in helpers]), 2**40)
    assert [len(codes) for codes in launches] == [0, 2]
    assert all(launches[1])  # They were killed, and did not end by themselves.
