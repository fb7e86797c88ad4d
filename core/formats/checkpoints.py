"""Frames as EXR files. A file has only the channels that say something, so a plain one is R, G and B."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from core.checkpoint import Checkpoint
from core.checkpoint.checkpoint import CaughtLight
from core.errors import SceneError, located
from core.formats.images import read_channels, write_channels
from core.formats.metadata import describe_render, read_description
from core.scene.arrays import Floats

RGB, RAW = ("R", "G", "B"), ("raw.R", "raw.G", "raw.B")
ALPHA, COUNTS, SQUARES = "A", "samples.X", "squares.X"
ALBEDO, NORMAL = ("albedo.R", "albedo.G", "albedo.B"), ("normal.X", "normal.Y", "normal.Z")
# With shadow catchers: the alpha in which they are opaque, and the arrays of `CaughtLight`.
RAW_ALPHA, CAUGHT_COVERAGE = "raw.A", "catcher.A"
CAUGHT_FULL, CAUGHT_BARE = ("catcher.R", "catcher.G", "catcher.B"), ("bare.R", "bare.G", "bare.B")
CAUGHT_BEHIND = ("behind.R", "behind.G", "behind.B")
DEPTH, OBJECT_ID = "depth.Z", "id.X"
AOVS = (ALPHA, *ALBEDO, *NORMAL, DEPTH, OBJECT_ID)


def is_checkpoint_file(path: Path) -> bool:
    return path.suffix.lower() == ".exr"


def planes(names: tuple[str, ...], image: Floats) -> dict[str, Floats]:
    return dict(zip(names, np.moveaxis(image, -1, 0), strict=True))


def write_checkpoint(path: Path, checkpoint: Checkpoint, denoised: Floats | None = None) -> None:
    """The file appears whole or not at all. A failure to write raises `OSError`."""
    color, alpha = checkpoint.composed(denoised)
    channels = planes(RGB, color)
    if color is not checkpoint.color:
        channels |= planes(RAW, checkpoint.color)
    channels |= checkpoint.aovs
    if alpha is not None:
        channels[ALPHA] = alpha
    if caught := checkpoint.caught:
        channels |= planes(CAUGHT_FULL, caught.full) | planes(CAUGHT_BARE, caught.bare)
        channels[CAUGHT_COVERAGE] = caught.coverage
        if checkpoint.transparency is None:
            channels |= planes(CAUGHT_BEHIND, caught.behind)
        else:
            channels[RAW_ALPHA] = 1 - checkpoint.transparency
    if checkpoint.is_adaptive or np.any(checkpoint.counts != checkpoint.ranges.samples):
        channels[COUNTS] = checkpoint.counts.astype(np.float32)
    if checkpoint.squares is not None:
        channels[SQUARES] = checkpoint.squares
    description = describe_render(
        checkpoint.provenance,
        checkpoint.samples,
        checkpoint.ranges,
        _checksum(checkpoint.color),
        has_catchers=caught is not None,
    )
    write_channels(path, channels, description)


def read_checkpoint(path: Path) -> Checkpoint:
    """Read a frame's raw samples. Raises `SceneError`."""
    with located(path):
        if not is_checkpoint_file(path):
            raise SceneError("only an .exr can be resumed or merged")
        channels, description = read_channels(path)
        provenance, ranges, checksum = read_description(description)
        settings = provenance.settings
        color = _stacked(channels, *(RAW if RAW[0] in channels else RGB))
        if color.shape[1::-1] != settings.resolution:
            raise SceneError("it has been resized or cropped since it was rendered")
        if _checksum(color) != checksum:
            raise SceneError("its pixels have been edited, or saved with losses, since it was rendered")
        counts = np.full(color.shape[:2], ranges.samples)
        if COUNTS in channels or settings.is_adaptive or ranges.paths % ranges.pixels:
            counts = _stacked(channels, COUNTS)[..., 0].clip(0, 2**30).astype(int)
        caught = None
        if not channels.keys().isdisjoint({RAW_ALPHA, CAUGHT_COVERAGE, *CAUGHT_FULL, *CAUGHT_BARE}):
            caught = CaughtLight(
                full=_stacked(channels, *CAUGHT_FULL),
                bare=_stacked(channels, *CAUGHT_BARE),
                behind=np.zeros_like(color) if settings.has_alpha else _stacked(channels, *CAUGHT_BEHIND),
                coverage=_stacked(channels, CAUGHT_COVERAGE)[..., 0],
            )
        alpha = RAW_ALPHA if caught else ALPHA
        return Checkpoint(
            provenance=provenance,
            ranges=ranges,
            counts=counts,
            color=color,
            transparency=1 - _stacked(channels, alpha)[..., 0] if settings.has_alpha else None,
            caught=caught,
            squares=channels.get(SQUARES),
            aovs={name: channels[name] for name in AOVS} if channels.keys() >= set(AOVS) else {},
        )


def _checksum(color: Floats) -> int:
    return zlib.crc32(np.ascontiguousarray(color, "<f4").data)


def _stacked(channels: Mapping[str, Floats], *names: str) -> Floats:
    for name in names:
        if name not in channels:
            raise SceneError(f"it has lost its channel {name}")
        if not np.isfinite(channels[name]).all():
            raise SceneError(f"its channel {name} has values that are not finite")
    return np.dstack([channels[name] for name in names])
