"""The manual's examples of extending the renderer run, and the places that it names exist."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from core.bvh.build.builders import BUILDERS, REFINED, build_bvh
from core.bvh.build.quality import sah_cost
from core.bvh.traversal import MAX_LEVELS
from core.device import Array, Record, kernel
from core.device.language import vec3
from core.settings import SETTINGS
from core.shading.bsdf import Bsdf, BsdfSample
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.fresnel import Reflectance
from core.shading.lobes.lobe import Evaluation
from core.shading.sampling.sampler import Sampler
from tests.bvh.tracing import trace, trace_in_numpy
from tests.bvh.trees import assert_valid_binary, binary_tree, members_of, scattered
from tests.shading.chi_square import SAMPLES, directions_fit, sphere_grid
from tests.shading.probing import at_angle
from tests.stage import soup, world_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT / "docs").with_suffix("").as_posix(): page.read_text("utf-8")
    for page in sorted(ROOT.glob("docs/**/*.md"))
}
EXTENDED = ROOT / "tests/extended"
# Folders of test data, and those that the program makes for its user.
NOT_IN_THE_PROJECT = {"assets/", "references/", "renders/", "room_files/", "wavelight/", "wavelight/recovery"}
COLOR, EXPONENT, GREY = np.array([0.6, 0.3, 0.1]), 12.0, 0.25


@pytest.fixture(scope="module")
def examples(device, tmp_path_factory):
    """All that the pages' device code defines, but for blocks that belong in a file which they name."""
    names = {}
    for code in re.findall(r"```python\n(.*?)```", "".join(PAGES.values()), re.DOTALL):
        if "from core.device import" in code and not re.match(r"# \S+\.py\n", code):
            file = tmp_path_factory.mktemp("example") / "example.py"
            file.write_text(code, "utf-8")
            names |= runpy.run_path(str(file))
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def phong_over_grey(examples):
    """Samples and values of the lobe beside a diffuse one, mixed by the code of `Bsdf`."""

    class Mixed(Record):
        wo: vec3
        diffuse: Diffuse
        phong: examples.Phong

        sample, evaluate, _sample_one_lobe = Bsdf.sample, Bsdf.evaluate, Bsdf._sample_one_lobe

        def lobes(self):
            return self.diffuse, self.phong

    @kernel
    def probe(samples: Array[BsdfSample], values: Array[Evaluation], wi: Array[vec3], n: int, bsdf: Mixed):
        for i in range(SAMPLES):
            samples[i] = bsdf.sample(Sampler(i, 0, 0, False).uniform(0).xyz, vec3(0.0))
        for i in range(n):
            values[i] = bsdf.evaluate(wi[i])

    def run(wo):
        lobes = Diffuse(vec3(GREY), Reflectance(vec3(0), vec3(0))), examples.Phong(vec3(*COLOR), EXPONENT)
        wi = Array[vec3].of(sphere_grid())
        samples, values = Array[BsdfSample].empty(SAMPLES), Array[Evaluation].empty(len(wi))
        probe(samples, values, wi, len(wi), Mixed(vec3(*wo), *lobes))
        return samples.to_numpy(), values.to_numpy()

    return run


def quoted(page):
    return re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", PAGES[page], flags=re.DOTALL))


def paths(page):
    named = (text for text in quoted(page) if re.fullmatch(r"\w+/[\w./]*", text))
    return [ROOT / text for text in named if text not in NOT_IN_THE_PROJECT]


def changes(text):
    """The language, the file and the code of each block that begins by naming its file."""
    return re.findall(r"```(python|diff)\n# (\S+\.py)\n(.*?)```", text, re.DOTALL)


def apply(language, file, code):
    """Python goes at the file's end. Each hunk of a diff adds its lines around those that it quotes."""
    text = file.read_text("utf-8") if file.exists() else ""
    if language == "python":
        text += f"\n\n{code}"
    else:
        for hunk in code.split("@@\n"):
            lines = hunk.splitlines(keepends=True)
            context = "".join(line[1:] for line in lines if line.startswith(" "))
            assert text.count(context) == 1, f"{file} must have this once: {context}"
            text = text.replace(context, "".join(line[1:] for line in lines))
    file.write_text(text, "utf-8")


def is_module(name):
    """`find_spec` would import its package, and `benchmarks` changes the default tracer of later tests."""
    return (ROOT / f"{name.replace('.', '/')}.py").exists() if "." in name else bool(find_spec(name))


@pytest.mark.parametrize("page", PAGES)
def test_every_path_and_command_exists(page):
    assert [path for path in paths(page) if not path.exists()] == []
    assert [name for name in re.findall(r"python -m ([\w.]*\w)", PAGES[page]) if not is_module(name)] == []
    assert "benchmarks" not in sys.modules


def test_the_paths_of_the_recipes_are_found():
    named = {*paths("extending"), *(ROOT / file for _, file, _ in changes(PAGES["extending"]))}
    assert len(named) > 20


def test_the_lights_and_the_stage_work_in_a_copy_of_the_project(tmp_path, arch):
    """One process checks all three, so that the kernels are compiled once."""
    light, stage = map(changes, PAGES["extending"].split("## A stage"))
    infinite_light = changes((EXTENDED / "infinite_light.md").read_text("utf-8"))
    assert [len(recipe) for recipe in (light, infinite_light, stage)] == [5, 5, 2]

    for folder in ("core", "scenes", "ui", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for language, file, code in (*light, *infinite_light, *stage):
        apply(language, tmp_path / file, code)
    shutil.copy(EXTENDED / "checks.py", tmp_path / "tests/ui/test_extended.py")
    command = [sys.executable, "-m", "pytest", "-q", "tests/ui/test_extended.py", "--arch", arch]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    }
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_name_is_in_a_file_that_the_page_names():
    files = [*paths("extending"), *(ROOT / file for _, file, _ in changes(PAGES["extending"]))]
    source = "".join(path.read_text("utf-8") for path in files if path.is_file())
    names = {
        name for text in quoted("extending") if re.fullmatch(r"[\w.]+", text) for name in text.split(".")
    }
    examples = "".join(re.findall(r"```.*?```", PAGES["extending"], re.DOTALL))
    assert "BUILDERS" in names
    assert names - set(re.findall(r"\w+", source + examples)) == set()


def test_every_builder_can_be_chosen():
    assert set(SETTINGS["bvh"].choices) == {*BUILDERS, REFINED, "none"}


@pytest.mark.parametrize("count", [1, 2, 3, 333])
def test_the_builder_gives_a_valid_tree_and_the_hits_of_numpy(examples, count, monkeypatch):
    monkeypatch.setitem(BUILDERS, "pairs", examples.build_pairs)
    corners = scattered(count)
    binary, bvh = binary_tree(corners, "pairs"), build_bvh(members_of(corners), "pairs", MAX_LEVELS)
    assert_valid_binary(binary, corners)
    assert bvh.sah_cost == sah_cost(binary)  # No other builder has stood in for it.

    origins = np.random.default_rng(0).normal(0, 5, (count, 3))
    directions = corners.mean(axis=1) - origins
    hits = trace(world_of(soup(corners)), origins, directions, tree=bvh.tree)
    np.testing.assert_array_equal(hits["primitive"], trace_in_numpy(corners, origins, directions)[0])


@pytest.mark.parametrize("angle", [10, 75])
def test_the_lobe_has_phongs_values_and_its_samples_follow_its_pdf(phong_over_grey, angle):
    wo, wi = at_angle(angle), sphere_grid()
    samples, values = phong_over_grey(wo)
    highlight = (EXPONENT + 2) / (2 * np.pi) * (wi @ (wo * (-1, -1, 1))).clip(0) ** EXPONENT
    expected = (GREY / np.pi + highlight[:, None] * COLOR) * wi[:, 2:].clip(0)
    np.testing.assert_allclose(values["value"], expected, rtol=1e-3, atol=1e-6)
    assert directions_fit(samples["wi"], lambda _: values["pdf"])


def test_head_on_the_lobe_reflects_its_colour(phong_over_grey):
    samples, _ = phong_over_grey(at_angle(0))
    np.testing.assert_allclose(samples["weight"].mean(axis=0, dtype=float), GREY + COLOR, rtol=0.01)


def test_the_particles_move(examples):
    table = examples.Particle.table(3)
    table["position"], table["mass"] = np.eye(3), (1, 2, 3)
    particles = Array[examples.Particle].of(table)
    examples.move(particles, 3, vec3(1, 2, 3))
    np.testing.assert_array_equal(particles.to_numpy()["position"], np.eye(3) + np.array([1, 2, 3]))
    np.testing.assert_array_equal(particles.to_numpy()["mass"], (1, 2, 3))
