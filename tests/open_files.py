"""Windows' rule that a file which is open cannot be renamed, replaced or deleted, on any system."""

import errno
import math
import os
from pathlib import Path
from types import SimpleNamespace


class OpenFiles:
    """Stands for other programs. The clock of whoever waits for them runs only while they sleep."""

    def __init__(self, monkeypatch):
        self._now = 0.0
        self._held = {}  # For each pattern of names, until when.
        monkeypatch.setattr("core.formats.in_use.OPEN_FILES_ARE_LOCKED", True)
        clock = SimpleNamespace(monotonic=lambda: self._now, sleep=self._sleep)
        monkeypatch.setattr("core.formats.in_use.time", clock)
        for name in ("rename", "replace", "unlink"):
            monkeypatch.setattr(os, name, self._refusing(getattr(os, name)))

    def hold(self, pattern, seconds=math.inf):
        self._held[pattern] = self._now + seconds

    def close(self):
        self._held.clear()

    def refuse_if_held(self, path):
        if Path(path).exists() and any(
            Path(path).match(pattern) and self._now < end for pattern, end in self._held.items()
        ):
            raise PermissionError(errno.EACCES, "Access is denied", str(path))

    def _sleep(self, seconds):
        self._now += seconds

    def _refusing(self, operation):
        def refusing(*paths, **options):
            for path in paths:
                self.refuse_if_held(path)
            return operation(*paths, **options)

        return refusing
