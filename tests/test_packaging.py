import tomllib
from pathlib import Path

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
