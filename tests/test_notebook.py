"""The examples of docs/python.md, in a real notebook whose author uses Taichi too."""

import os
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_the_examples_run_in_a_notebook_that_has_started_taichi(arch, tmp_path, monkeypatch):
    first, second = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)
    assert len(list(filter(None, first.splitlines()))) <= 10
    cells = [
        f"import taichi as ti; ti.init(ti.cpu); from core.device import backend; backend.start({arch!r})",
        "backend.start_compiler()",
        first,
        second,
        "np.savez('images', first=image, more=renderer.image(), dimmer=dimmer.image())",
        "ti.init(ti.cpu)",
        "backend.start_compiler()",
    ]
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.setenv("TI_SKIP_VERSION_CHECK", "ON")
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, allow_error_names=["DeviceError"]).execute()

    # A convex Lambert body under an even sky shows its own colour.
    images = np.load("images.npz")
    for name, sky in {"first": 1, "more": 1, "dimmer": 0.5}.items():
        assert (images[name].shape, images[name].dtype) == ((120, 160, 3), np.float32)
        np.testing.assert_allclose(images[name][0], sky, rtol=1e-5)
        middle = images[name][50:70, 70:90].mean(axis=(0, 1))
        np.testing.assert_allclose(middle, np.multiply(sky, (0.8, 0.4, 0.2)), rtol=0.02)
    assert Path("dimmer.png").exists()
    assert "image/png" in notebook.cells[3].outputs[-1].data
    assert "ti.init" in notebook.cells[-1].outputs[-1].evalue
