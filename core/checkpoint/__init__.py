"""A render's samples on the host, as they are saved, resumed and merged. None of this imports Taichi."""

from core.checkpoint.checkpoint import Checkpoint, merge
from core.checkpoint.provenance import Provenance
from core.checkpoint.ranges import Ranges

__all__ = ["Checkpoint", "Provenance", "Ranges", "merge"]
