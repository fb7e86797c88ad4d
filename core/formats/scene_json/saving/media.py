"""Changing the keys of a medium's entry so that it makes another medium."""

from pathlib import Path

from core.formats.colors import exact_factors
from core.formats.references import beside
from core.formats.scene_json.entry import keys_of
from core.formats.scene_json.medium_schema import GridEntry, MediumEntry
from core.formats.scene_json.saving.entries import Json, without
from core.formats.scene_json.saving.paths import Paths
from core.formats.validation import validate
from core.scene import DensityGrid, Medium


def medium_entry(entry: Json, medium: Medium, paths: Paths) -> Json:
    """Keys that are still right stay as they are. Paths are relative to the source, or absolute."""
    before = validate(MediumEntry, entry)
    entry = dict(entry)
    for name, old in before.numbers().items():
        if (value := getattr(medium, name)) == old:
            continue
        if name == "emission":
            entry["EMISSION_RGB"], entry["EMITTANCE"] = exact_factors(value)
        else:
            entry[keys_of(MediumEntry)[name]] = value
    if medium.grid is None:
        return without(entry, ["GRID"])
    if before.grid and _names(before.grid, medium.grid, paths.source):
        return entry
    return entry | {"GRID": _grid_value(medium.grid, paths)}


def _names(entry: GridEntry, grid: DensityGrid, source: Path) -> bool:
    if entry.file is not None:
        return beside(source, entry.file) == grid.file
    return (str(entry.generator).lower(), entry.seed) == (grid.generator, grid.seed)


def _grid_value(grid: DensityGrid, paths: Paths) -> str | Json:
    if grid.generator:
        return {"GENERATOR": grid.generator, "SEED": grid.seed}
    return str(paths.assets.grid(grid))
