"""A render's samples on the host, as they are saved, resumed and merged. None of this imports Taichi."""

from core.frame.frame import Frame, merge
from core.frame.ranges import Ranges
from core.frame.recipe import Recipe

__all__ = ["Frame", "Ranges", "Recipe", "merge"]
