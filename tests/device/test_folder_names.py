"""Installs, caches and temporary folders with names beyond ASCII. A Latin-1 locale stands in for Windows."""

import importlib.util
import locale
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from core.device.narrow_paths import allow_any_name

PROGRAM = """
import sys
import numpy as np
from core.device import Array, backend
from core.device.language import vec3
from core.film import oidn

backend.start(sys.argv[1])
target = Array[vec3].zeros(1)
oidn._copy(target, Array[vec3].of(np.array([[1, 2, 3]])), 1)
oidn.engine()
print(target.to_numpy().tolist())
"""


@pytest.fixture(scope="module")
def locales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locales")
    if sys.platform != "linux" or not Path("/usr/share/i18n/locales/en_US").exists():
        pytest.skip("it needs the sources of glibc's locales")
    subprocess.run(["localedef", "-i", "en_US", "-f", "ISO-8859-1", folder / "en_US.ISO-8859-1"], check=True)
    return folder


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def install(package, folder):
    """Symbolic links would not do, since packages resolve their own paths."""
    source = Path(importlib.util.find_spec(package).origin).parent
    unused = shutil.ignore_patterns("c_api", "examples", "include")
    shutil.copytree(source, folder / package, ignore=unused, copy_function=link_or_copy)


@pytest.mark.parametrize(
    ("name", "utf8_mode", "packages"),
    [
        ("José".encode("latin-1"), "0", ["taichi"]),
        ("José".encode("latin-1"), "1", []),  # To Python, this name is not even Unicode.
        # As on Windows, Python's file names are UTF-8, and the locale's are not.
        ("José".encode(), "1", ["taichi", "mitsuba_oidn", "drjit"]),
        ("山田".encode(), "1", ["taichi", "mitsuba_oidn", "drjit"]),
    ],
)
def test_a_kernel_runs_and_is_cached(name, utf8_mode, packages, locales, arch, tmp_path):
    home = tmp_path / os.fsdecode(name)
    for package in ("core", *packages):
        install(package, home)
    variables = {
        **dict.fromkeys(("HOME", "TMPDIR"), str(home)),
        "XDG_CACHE_HOME": str(home / "cache"),
        "LOCPATH": str(locales),
        "LC_ALL": "en_US.ISO-8859-1",
        "PYTHONUTF8": utf8_mode,
    }
    command = [sys.executable, "-c", PROGRAM, arch]
    result = subprocess.run(command, cwd=home, env=os.environ | variables, capture_output=True)
    assert (result.returncode, result.stdout) == (0, b"[[1.0, 2.0, 3.0]]\n"), result.stderr.decode("latin-1")
    assert {file.suffix for file in (home / "cache").rglob("*")} & {".tic", ".json"}
    assert list(tmp_path.iterdir()) == [home]


def test_windows_is_told_to_read_names_as_utf8(monkeypatch):
    calls = []
    monkeypatch.setattr(locale, "setlocale", lambda *arguments: calls.append(arguments))
    for platform in ("linux", "darwin", "win32"):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            allow_any_name()
    assert calls == [(locale.LC_CTYPE, ".UTF-8")]
