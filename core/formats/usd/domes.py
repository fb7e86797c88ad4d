"""The environment that a stage's dome lights give."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pxr import Ar, UsdGeom

from core.formats.images import load_environment_map
from core.formats.pages import Dome, decoded_panorama
from core.formats.usd.lights import Lamp
from core.formats.usd.placements import PrimInstance
from core.formats.usd.stage import Stage, read_asset
from core.scene import Environment, EnvironmentMap


def environment_at(stage: Stage, domes: Sequence[PrimInstance]) -> Environment:
    dome = dome_at(stage, domes)
    return dome.environment(stage.notes, partial(_panorama, stage, dome.name))


def dome_at(stage: Stage, domes: Sequence[PrimInstance]) -> Dome:
    """Read the first that shows."""
    for each in domes:
        if UsdGeom.Imageable(each.prim).ComputeVisibility(stage.time) != "invisible":
            transform = each.transform if stage.is_at_rest else stage.world_transform(each.prim)
            return Lamp(stage, each.prim, transform).dome()
    return Dome()


def name_and_file(stage: Stage, path: str) -> tuple[str, Path]:
    """A panorama in a package has no file of its own, so a saved scene names the model for it."""
    if Ar.IsPackageRelativePath(path):
        return Path(Ar.SplitPackageRelativePathInner(path)[1]).name, stage.path
    return Path(path).name, Path(path)


def _panorama(stage: Stage, path: str) -> EnvironmentMap:
    if path not in stage.panoramas:
        if Ar.IsPackageRelativePath(path):
            stage.panoramas[path] = decoded_panorama(read_asset(path), *name_and_file(stage, path))
        else:
            stage.panoramas[path] = load_environment_map(Path(path))
    return stage.panoramas[path]
