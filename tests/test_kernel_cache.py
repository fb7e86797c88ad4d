import ast
import logging
import os
import shutil
import subprocess
import sys
import time
from dataclasses import fields, replace
from itertools import product

import pytest

from core.kernel_cache.folders import (
    CORE,
    HOST_ONLY,
    KEPT_DAYS,
    LOCK,
    cache_folder,
    code_folder,
    remembered,
    writers_lock,
)
from core.kernel_cache.precompile import KernelSet, start_compiling, start_warm_up
from core.render.warm_up import example
from core.scene.features import SceneFeatures
from core.scene.instancing import shared_meshes
from scenes import load_built_in

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    cache_folder.cache_clear()
    yield
    cache_folder.cache_clear()


def start_render(out, arch, *flags, caustics=False, **options):
    """Photons double the time that a start with an empty cache takes."""
    command = [sys.executable, CORE.parent / "app.py", "cornell", "--headless", "--spp", "1", "--res", "8x8"]
    return subprocess.Popen(
        [*command, *flags, "--caustics" if caustics else "--no-caustics", "--arch", arch, "--out", out],
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def kernels():
    return {file.name for file in cache_folder().rglob("*") if file.suffix in (".tic", ".json")}


def test_what_core_makes_is_made_once_for_each_key_and_again_after_a_broken_write():
    def recall(key, made, source=CORE / "renderer.py"):
        return remembered(str(source), key, lambda: made)

    assert [recall("a", 1), recall("a", 2), recall("b", 3)] == [1, 1, 3]
    assert [recall("a", 4, __file__), recall("a", 5, __file__)] == [4, 5]
    assert [recall("a", made, CORE / "cluster/worker.py") for made in (4, 5)] == [4, 5]
    for file in code_folder().glob("*.json"):
        file.write_text('{"text": "half')
    assert [recall("a", 6), recall("a", 7)] == [6, 6]


def test_an_edit_discards_the_kernels_only_if_it_can_change_one(tmp_path):
    for package in ("core", "ui"):
        shutil.copytree(CORE.parent / package, tmp_path / package)

    def folder_after(*edited):
        for name in edited:
            (tmp_path / name).write_bytes((tmp_path / name).read_bytes() + b"\n")
        program = "from core.kernel_cache.folders import code_folder; print(code_folder())"
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)

    first = folder_after()
    readers = ("core/formats/gltf/meshes.py", "core/formats/scene_json/reader.py")
    assert folder_after(*readers, "core/checkpoint/ranges.py", "ui/cli/main.py") == first
    sources = ("shading/bsdf.py", "scene/material.py", "settings.py", "device/ptx.py", "device/llvm/cuda.bc")
    assert len({first, *(folder_after(f"core/{name}") for name in sources)}) == 1 + len(sources)


def host_only_names(module):
    """The names that a module imports from those parts."""
    parts = tuple(f"core.{part.removesuffix('.py')}." for part in HOST_ONLY)
    names = set()
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {a.asname or a.name for a in node.names if f"{prefix}{a.name}.".startswith(parts)}
    return names


def test_no_kernel_is_made_from_a_part_that_counts_as_host_only():
    """The film and the renderer import from one, but not for device code or for its constants.

    A scene's constructor may too, within itself, to read a file that it is given.
    """
    assert all((CORE / part).exists() for part in HOST_ONLY)
    checked = 0
    for file in CORE.rglob("*.py"):
        part, module = file.relative_to(CORE).parts[0], ast.parse(file.read_bytes())
        device_code = [
            node
            for node in ast.walk(module)
            for decorator in getattr(node, "decorator_list", ())
            if ast.unparse(decorator).startswith(("func", "kernel", "stage"))
        ]
        if part in HOST_ONLY:
            assert not device_code, file
        elif part == "scene":
            top_level = ast.Module(
                [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)], []
            )
            assert not device_code and not host_only_names(top_level), file
        elif imported := host_only_names(module):
            assert part in ("__init__.py", "film", "render"), file
            if device_code:
                constants = [node for node in module.body if isinstance(node, ast.Assign | ast.AnnAssign)]
                nodes = (node for root in (*device_code, *constants) for node in ast.walk(root))
                assert not imported & {node.id for node in nodes if isinstance(node, ast.Name)}, file
                checked += 1
    assert checked


def test_only_the_kernels_of_other_code_that_has_long_been_unused_are_deleted(tmp_path):
    def filled(folder, days):
        folder.mkdir(exist_ok=True)
        (folder / "kernel.json").touch()
        os.utime(folder, (time.time() - days * 24 * 3600,) * 2)
        return folder

    remembered(str(CORE / "renderer.py"), "a", lambda: 1)
    own, install, old = code_folder(), cache_folder(), KEPT_DAYS + 1
    unused = [filled(parent / ("0" * 12), old) for parent in (install, install.parent)]
    kept = [filled(parent / ("1" * 12), KEPT_DAYS - 1) for parent in (install, install.parent)]
    kept += [filled(folder, old) for folder in (own, install, install.parent / "notes", tmp_path / "linked")]
    (install.parent / ("2" * 12)).symlink_to(tmp_path / "linked")

    cache_folder.cache_clear()
    assert remembered(str(CORE / "renderer.py"), "a", lambda: 2) == 1
    assert not any(folder.exists() for folder in unused)
    assert all((folder / "kernel.json").exists() for folder in kept)


def test_after_the_child_has_compiled_a_render_compiles_nothing_new(arch, tmp_path):
    box = load_built_in("cornell")
    needed = KernelSet.of(replace(box, settings=replace(box.settings, cull_back_faces=True)))
    assert start_compiling(arch, "persistent", needed).wait() == 0
    assert start_compiling(arch, "persistent", needed) is None
    compiled = kernels()
    assert compiled
    render = start_render(tmp_path / "image.png", arch, "--cull-back-faces", caustics=True)
    assert render.wait() == 0, render.stderr.read()
    assert kernels() == compiled


def test_two_instances_at_once_recover_from_a_lock_that_a_killed_process_left(arch, tmp_path):
    lock, half_written = cache_folder() / LOCK, cache_folder() / "half.tic"
    half_written.touch()
    lock.touch()
    os.utime(lock, (time.time() - 3600,) * 2)
    for render in [start_render(tmp_path / f"{name}.png", arch) for name in "ab"]:
        assert render.wait() == 0, render.stderr.read()
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()
    assert not lock.exists()
    assert not half_written.exists()
    assert kernels()


def test_a_process_that_ends_while_another_writes_waits_to_keep_its_kernels():
    program = (
        "from core.device import Array, backend; from tests.device.test_records import copy_and_call;"
        "backend.start('cpu'); copy_and_call(Array[int].zeros(3)); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], cwd=CORE.parent, **pipes) as process:
        process.stdout.readline()
        with writers_lock(cache_folder()):
            (cache_folder() / LOCK).touch()
            with pytest.raises(subprocess.TimeoutExpired):
                process.communicate(b"\n", timeout=1)
            (cache_folder() / LOCK).unlink()
    assert process.returncode == 0
    assert kernels()


def test_a_lock_that_is_in_use_is_left_alone():
    (cache_folder() / LOCK).touch()
    cache_folder.cache_clear()
    assert (cache_folder() / LOCK).exists()


def test_a_home_that_cannot_be_written_gets_a_notice_and_an_image(arch, tmp_path):
    (tmp_path / "home").touch()  # Nothing can be made below a file, even by root.
    variables = {
        name: value for name, value in os.environ.items() if name not in ("XDG_CACHE_HOME", "LOCALAPPDATA")
    }
    home = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path / "home"))
    render = start_render(tmp_path / "image.png", arch, env=variables | home, cwd=tmp_path)
    assert "XDG_CACHE_HOME" in render.communicate()[1]
    assert render.returncode == 0
    assert sorted(file.name for file in tmp_path.iterdir()) == ["home", "image.png"]


def test_without_a_cache_no_child_is_started(tmp_path, caplog):
    (tmp_path / "cache").touch()
    with caplog.at_level(logging.INFO, "core"):
        assert start_compiling("cpu", "persistent", KernelSet(SceneFeatures())) is None
    assert "every start" in caplog.text


def test_a_missing_home_variable_is_no_crash(arch, tmp_path):
    variables = {name: value for name, value in os.environ.items() if name != "HOME"}
    render = start_render(tmp_path / "image.png", arch, env=variables)
    assert render.wait() == 0, render.stderr.read()


def test_the_child_can_compile_for_every_set_of_features():
    for features in (
        SceneFeatures(*flags) for flags in product((False, True), repeat=len(fields(SceneFeatures)))
    ):
        # Layers always come with tangents, and a path must remember what it passes or is split by.
        needs_journeys = features.transparent_shadows or features.subsurface or features.dispersive
        if features.textured >= features.layered and features.tracks_interior >= needs_journeys:
            scene = example(features)
            assert SceneFeatures.of(scene, shared_meshes(scene.objects, scene.settings)) == features


def test_a_child_in_the_background_ends_at_its_next_kernel_once_nobody_reads_it(arch):
    with start_warm_up(
        arch, "persistent", KernelSet(SceneFeatures()), ["picking"], in_background=True
    ) as child:
        child.stdout.close()
    assert child.returncode == 1
    assert not kernels()
