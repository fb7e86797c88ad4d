"""The media of a scene file, with the grids that they name."""

import os
from pathlib import Path

from core.errors import located
from core.formats.grids import load_grid
from core.formats.references import beside
from core.formats.scene_json.medium_schema import GridEntry, MediumEntry
from core.formats.scene_json.procedural import Generators
from core.scene import DensityGrid, Medium
from core.util.text import logger

log = logger(__name__)


class Media:
    """Reads or generates each grid once, so that all its users share it on the device too."""

    def __init__(self, file: Path, generators: Generators) -> None:
        self._file = file
        self._generators = generators
        self._read: dict[str, DensityGrid] = {}
        self.files: list[Path] = []

    def medium(self, entry: MediumEntry, place: str) -> Medium:
        if entry.model_fields_set & {"emittance", "emission"} == {"emittance"}:
            log.warning(
                "%s: %s.EMITTANCE: has no effect, since EMISSION_RGB is black unless it is given",
                self._file,
                place,
            )
        with located(f"{place}.GRID"):
            grid = None if entry.grid is None else self._grid(entry.grid)
        with located(place):
            return Medium(**entry.numbers(), grid=grid)

    def _grid(self, entry: GridEntry) -> DensityGrid:
        if entry.generator is not None:
            return self._generators.grid(entry.generator, entry.seed)
        assert entry.file is not None
        path = beside(self._file, entry.file)
        identity = os.path.realpath(path)
        if identity not in self._read:
            self._read[identity] = load_grid(path)
            self.files.append(path)
        return self._read[identity]
