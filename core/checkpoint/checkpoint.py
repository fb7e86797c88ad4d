"""The samples of a render, and joining those of several."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from core.checkpoint.provenance import Provenance
from core.checkpoint.ranges import Ranges
from core.errors import SceneError, located
from core.scene.arrays import Floats, Integers
from core.scene.catchers import shown_through
from core.settings import MAX_SPP, RenderSettings
from core.util.text import logger

log = logger(__name__)


class CaughtLight(NamedTuple):
    """What shadow catchers have added to the mean of each pixel."""

    full: Floats  # RGB.
    bare: Floats  # RGB, in the scene that has only the catchers and the lights.
    behind: Floats  # RGB of the environment that they hide, or 0 if the image has alpha.
    coverage: Floats  # The share of the samples that have seen one.

    def composed(self, color: Floats) -> Floats:
        """Give an image with the background in place of the bare catchers' light."""
        share = shown_through(self.full, self.bare, self.coverage)[..., None]
        return np.asarray(np.maximum(color - share * self.bare, 0) + share * self.behind)

    def alpha(self, opaque: Floats, denoised: Floats | None) -> Floats:
        """Give the image's alpha, from that in which the catchers are `opaque`, and any `denoised` RGBA."""
        clear = np.maximum(opaque - self.coverage, 0)
        if denoised is not None:
            return denoised[..., 3].clip(clear, opaque)
        return np.asarray(clear + (1 - shown_through(self.full, self.bare, self.coverage)) * self.coverage)


@dataclass(frozen=True, eq=False, kw_only=True)
class Checkpoint:
    """A render's raw samples. Each array begins with height × width, and holds means of a pixel's samples."""

    provenance: Provenance
    ranges: Ranges  # With adaptive sampling, those of the pixels that have the most.
    counts: Integers  # The samples of each pixel.
    color: Floats
    transparency: Floats | None = None  # 1 - alpha, if the settings have alpha. Catchers are opaque in it.
    caught: CaughtLight | None = None
    squares: Floats | None = None  # Of luminance. Adaptive sampling needs them to go on.
    aovs: Mapping[str, Floats] = field(default_factory=dict)  # By their channels' names.

    @property
    def is_adaptive(self) -> bool:
        return self.provenance.settings.is_adaptive

    @property
    def samples(self) -> int:
        """The number of samples that every pixel has, or with adaptive sampling their mean."""
        return int(self.counts.mean()) if self.is_adaptive else self.ranges.samples

    @property
    def is_finished(self) -> bool:
        """Whether it has all the samples that were asked for. An adaptive one cannot tell, and says yes."""
        return self.is_adaptive or self.samples >= self.provenance.settings.spp

    def composed(self, denoised: Floats | None = None) -> tuple[Floats, Floats | None]:
        """Give the premultiplied colour and any alpha. `denoised` is RGB, or RGBA if it catches shadows."""
        color = self.color if denoised is None else denoised[..., :3]
        alpha = None if self.transparency is None else 1 - self.transparency
        if self.caught is None:
            return color, alpha
        color = self.caught.composed(color) if denoised is None else color
        return color, None if alpha is None else self.caught.alpha(alpha, denoised)

    def includes(self, other: "Checkpoint") -> bool:
        """Whether each sample of the other is one of its own."""
        has_ranges = self.provenance.matches(other.provenance) and self.ranges.includes(other.ranges)
        return has_ranges and bool(np.all(self.counts >= other.counts))

    def suffices(self, settings: RenderSettings) -> bool:
        """Whether those settings ask for no more than it has, or than an adaptive one was asked for."""
        own = self.provenance.settings
        if self.is_adaptive:
            return settings.spp <= own.spp and settings.noise_threshold >= own.noise_threshold
        return settings.spp <= self.samples

    def settings_to_resume(self, wanted: Provenance) -> RenderSettings:
        """Give the settings with which a render goes on from this. Raises `SceneError` if it cannot."""
        wanted = wanted.guided_as(self.provenance).as_deep_as(self.provenance)
        provenance = wanted.continuing(self.provenance)
        self.require_resumable(provenance)
        if provenance is not wanted:
            log.info("The file is of plain path tracing, so it goes on with --no-caustics --glass-depth 0.")
        return provenance.settings

    def require_resumable(self, provenance: Provenance) -> None:
        """Raise `SceneError` unless a render with that provenance can go on from this.

        The samples of another estimator serve one that adds none, and only denoises or saves them.
        """
        is_same_shot = self.provenance.is_same_shot(provenance)
        if not (self.suffices(provenance.settings) and (is_same_shot or self._is_denoised_alone(provenance))):
            self._require_mixable(provenance)
        ranges = self.ranges
        first = provenance.settings.first_sample
        own_first = self.provenance.settings.first_sample
        if self.is_adaptive and self.squares is None:
            raise SceneError("it merges adaptive renders, whose pixels do not know which samples they lack")
        if self.is_adaptive and first != own_first:
            raise SceneError(f"an adaptive render can only go on from its first sample, {own_first:,}")
        for span in ranges.spans:
            if first != own_first and span.start < first * ranges.pixels < span.stop:
                raise SceneError(
                    f"the ranges overlap: it has {ranges.describe(span)}, and so sample {first:,}"
                )

    def _require_mixable(self, provenance: Provenance) -> None:
        try:
            self.provenance.require_same(provenance, "this render")
        except SceneError as error:
            if self.is_adaptive or not self.samples:
                raise
            if self.provenance.is_same_shot(provenance):
                raise SceneError(f"{error}. With --spp {self.samples} it can still be denoised") from error
            if self.provenance.may_be_misread(provenance):
                advice = f"--spp {self.samples} --denoise still denoises it, and --merge saves it as it is"
                raise SceneError(f"{error}. Release 1.0 read some scenes otherwise; {advice}") from error
            raise

    def _is_denoised_alone(self, wanted: Provenance) -> bool:
        """Whether that render asks for nothing that needs the scene as it was, which may be lost."""
        has_layers = bool(self.aovs) or not wanted.settings.aovs
        return wanted.settings.denoise and has_layers and self.provenance.may_be_misread(wanted)


def merge(checkpoints: Iterable[tuple[str, Checkpoint]]) -> Checkpoint:
    """Join named frames, of which one at a time is in memory. Raises `SceneError` if they do not belong."""
    named = iter(checkpoints)
    first_name, total = next(named)
    owners = [(first_name, total.ranges)]
    for name, checkpoint in named:
        with located(name):
            checkpoint.provenance.require_same(total.provenance, first_name)
            for owner, ranges in owners:
                _require_apart(checkpoint.ranges, ranges, owner)
        owners.append((name, checkpoint.ranges))
        total = joined(total, checkpoint)
    return total


def joined(a: Checkpoint, b: Checkpoint) -> Checkpoint:
    """Join two of the same frame. The means have double precision, so that the order does not matter."""
    counts = a.counts + b.counts
    share = b.counts / np.maximum(counts, 1)

    def mean(ours: Floats, theirs: Floats) -> Floats:
        weight = share if ours.ndim == share.ndim else share[..., None]
        return np.asarray(ours * (1 - weight) + theirs * weight)

    transparency = None
    if a.transparency is not None and b.transparency is not None:
        transparency = mean(a.transparency, b.transparency)
    return Checkpoint(
        provenance=_spanning(a.provenance, b.provenance),
        ranges=a.ranges.plus(b.ranges.spans),
        counts=counts,
        color=mean(a.color, b.color),
        transparency=transparency,
        caught=CaughtLight(*map(mean, a.caught, b.caught)) if a.caught and b.caught else None,
        aovs=a.aovs or b.aovs,  # They do not depend on the range.
    )


def _spanning(a: Provenance, b: Provenance) -> Provenance:
    """The result asks for all the samples that either does, and for those in between."""
    a, b = sorted((a, b), key=lambda provenance: provenance.settings.first_sample)
    spp = max(a.settings.spp, b.settings.first_sample + b.settings.spp - a.settings.first_sample)
    return replace(a, settings=replace(a.settings, spp=min(spp, MAX_SPP)))


def _require_apart(ours: Ranges, theirs: Ranges, owner: str) -> None:
    try:
        theirs.plus(ours.spans)
    except SceneError as error:
        raise SceneError(f"{error}, which {owner} has too") from error
