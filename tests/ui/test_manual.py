"""The manual's commands work as they are written, on small stand-ins for the files that they name."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from pygltflib import GLTF2

import scenes
from core.formats.images import write_image
from tests.stage import DATA
from ui.job.arguments import build_parser

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TRIANGLES = {
    ".ply": "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n",
    ".stl": "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\n"
    "endfacet\nendsolid\n",
}


def commands(page):
    lines = re.findall(r"(?:^|`)(?:python app\.py|wavelight) ([^`\[\n]+)", page.read_text("utf-8"), re.M)
    return [shlex.split(line, comments=True) for line in lines if "SCENE" not in line]


def provide(flags):
    scene = Path(flags.scene)
    if scene.suffix == ".json":
        shutil.copy(DATA / "box.json", scene)
    elif scene.suffix in TRIANGLES:
        scene.write_text(TRIANGLES[scene.suffix])
    elif scene.suffix:
        text = (DATA / "pyramid.gltf").read_text().replace("Painted", flags.variant or "Painted")
        GLTF2.from_json(text).save(scene)
    if flags.env and Path(flags.env).suffix:
        write_image(Path(flags.env), np.ones((4, 8, 3), np.float32))
    if flags.lens and Path(flags.lens).suffix:
        shutil.copy(ROOT / "core/formats/lenses/double-gauss.dat", flags.lens)


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_its_commands_succeed(page, wavelight, monkeypatch):
    monkeypatch.setattr(scenes, "DEFAULT", "cornell")
    for command in commands(page):
        flags = build_parser().parse_args(command)
        if flags.cluster:  # test_cluster.py starts its own.
            continue
        provide(flags)
        small = [] if flags.merge else ["--headless", "--res", "4x3", "--spp", flags.spp or 2]
        outcome = wavelight(*command, *small)
        assert outcome.status == 0, (command, outcome.err)
        assert flags.list or outcome.out.startswith("Saved")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], file
