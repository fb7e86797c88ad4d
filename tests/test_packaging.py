import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

from core import __version__

ROOT = Path(__file__).parent.parent


def test_every_file_that_is_not_python_is_listed_as_package_data():
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"][
        "package-data"
    ]
    listed = {
        file
        for package, globs in patterns.items()
        for pattern in globs
        for file in ROOT.joinpath(*package.split(".")).glob(pattern)
    }
    present = {file for package in ("core", "ui", "scenes") for file in (ROOT / package).rglob("[!.]*.*")}
    assert {file for file in present if file.suffix not in (".py", ".pyc")} == listed


@pytest.mark.parametrize("minor", range(10, 16))
def test_the_app_refuses_just_the_pythons_that_the_package_does(minor, monkeypatch):
    supported = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["requires-python"]
    monkeypatch.setattr("ui.cli.main.main", lambda: "started")
    with monkeypatch.context() as patch, pytest.raises(SystemExit) as outcome:
        patch.setattr(sys, "version_info", (3, minor, 0))
        runpy.run_path(str(ROOT / "app.py"), run_name="__main__")
    assert ("started" if f"3.{minor}" in SpecifierSet(supported) else "uv run app.py") in outcome.value.code


def test_the_add_on_and_the_changelog_have_the_version_of_the_package():
    manifest = tomllib.loads((ROOT / "blender" / "blender_manifest.toml").read_text("utf-8"))
    releases = re.findall(r"^## (\d.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert manifest["version"] == releases[0] == __version__
