"""Measurements that are saved twice: as a table in CSV, and as a picture in PNG."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from imgui_bundle import imgui
from PIL import Image

from core import Renderer
from core.formats.destination import save_under_a_free_name, unused
from core.formats.images import write_image
from core.util.text import printable
from ui.panels.widgets import tooltip

Row = Sequence[str | float]


@dataclass(frozen=True)
class Conditions:
    """What was measured, and on what."""

    scene: str
    device: str
    width: int
    height: int

    @staticmethod
    def of(renderer: Renderer) -> "Conditions":
        return Conditions(renderer.scene.name, renderer.stats().device, *renderer.settings.resolution)

    def __str__(self) -> str:
        """The scene's name is left out, since the pictures' font may lack its script."""
        return f"Rendered at {self.width}×{self.height} on {self.device}."


@dataclass(frozen=True)
class Report:
    name: str  # A word for the names of its files.
    conditions: Conditions
    columns: Sequence[str]
    rows: Sequence[Row]
    picture: Image.Image

    def save(self, path: Path) -> tuple[Path, Path]:
        """Write the PNG, and the CSV beside it. If a name is taken, both get a number. Raises `OSError`."""
        path = save_under_a_free_name(unused(path, ".csv"), self._write_picture)
        return path, save_under_a_free_name(path.with_suffix(".csv"), self._write_table)

    def _write_picture(self, path: Path) -> None:
        write_image(path, np.asarray(self.picture), f"{printable(self.conditions.scene)}. {self.conditions}")

    def _write_table(self, path: Path) -> None:
        """Each row has the conditions too, so that the tables of several runs can be joined."""
        conditions = vars(self.conditions)
        with path.open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file)
            table.writerow([*self.columns, *conditions])
            table.writerows(map(_cell, [*row, *conditions.values()]) for row in self.rows)


def save_button(label: str, *, enabled: bool = True) -> bool:
    imgui.begin_disabled(not enabled)
    pressed = imgui.button(label)
    imgui.end_disabled()
    tooltip("As PNG and CSV, beside the saved images. It overwrites nothing.")
    return pressed


def _cell(value: str | float) -> str:
    """An apostrophe keeps a spreadsheet from taking text for a formula, a number or a date."""
    if isinstance(value, str):
        return printable(value if not value or value[0].isalpha() else f"'{value}")
    return f"{value:.6g}" if isinstance(value, float) else str(value)
