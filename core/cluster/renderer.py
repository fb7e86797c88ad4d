"""A frame as tasks of one range of samples each."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import core
from core.checkpoint import Checkpoint, Ranges
from core.checkpoint.checkpoint import joined
from core.cluster.connection import Workers
from core.cluster.tasks import Tasks
from core.cluster.worker import Part, render_range
from core.errors import DeviceError, located
from core.formats.checkpoints import is_checkpoint_file
from core.integrator.whole_samples import summed
from core.render.saving import save_checkpoint
from core.scene import Scene
from core.scene.document import Document
from core.stats import Stats

RANGES_A_WORKER = 8  # At least, so that all finish at about the same time.
MAX_PATHS = {"gpu": 2**31, "cpu": 2**23}  # Of a range. They take seconds, which is all that a loss costs.


class ClusterRenderer:
    """It stands in for a `Renderer` of the scene, and needs a cluster that is `connected`."""

    def __init__(self, scene: Scene, workers: Workers, earlier: Checkpoint | None) -> None:
        self.scene = scene
        self.settings = scene.settings
        self.goal = float(scene.settings.spp)
        self._workers = workers
        self._checkpoint = earlier
        self._start = time.perf_counter()
        self._pixels = self.settings.resolution[0] * self.settings.resolution[1]
        self._stats: Stats | None = None
        self._live_paths: list[int] = []  # Summed over the workers' whole samples,
        self._whole_samples = 0  # which are so many.
        self._first_progress = self.progress
        self._seconds = 0.0

        # Workers only sample.
        plain = replace(
            scene, document=Document(), settings=replace(self.settings, denoise=False, aovs=False)
        )
        plain = plain if plain.has_motion_blur else replace(plain, moment=None)
        self._tasks = Tasks(render_range, plain, workers, self._cut())

    @property
    def samples(self) -> int:
        return self._ranges.samples

    @property
    def progress(self) -> float:
        return self._ranges.paths / self._pixels

    @property
    def done(self) -> bool:
        return self._tasks.done

    @property
    def is_mid_sample(self) -> bool:
        return self._checkpoint is None

    def step(self, samples: float | None = None) -> None:
        """Wait a moment for a range. Its size is settled, whatever `samples` asks for."""
        for part in self._tasks.collect():
            self._add(part)

    def checkpoint(self) -> Checkpoint:
        assert self._checkpoint
        return replace(
            self._checkpoint, provenance=replace(self._checkpoint.provenance, settings=self.settings)
        )

    def save(self, path: Path) -> None:
        """Denoising and AOVs need the scene on this machine's own device."""
        arch = "cpu" if self._workers.arch == "cpu" else "auto"
        if self.settings.denoise or (self.settings.aovs and is_checkpoint_file(path)):
            renderer = core.Renderer(self.scene, arch=arch)
            renderer.resume_from(self.checkpoint())
            renderer.save(path)
        else:
            save_checkpoint(path, self.checkpoint(), arch)

    def stats(self) -> Stats:
        """Times and counts are of the whole cluster, start-up included. The rest is one worker's."""
        if not self._stats:
            raise DeviceError("no worker has finished a range, so there are no statistics")
        return replace(
            self._stats,
            device=f"{self._workers.count} × {self._stats.device}",
            spp=self.samples,
            render_s=self._seconds,
            ms_per_sample=1e3 * self._seconds / (self.progress - self._first_progress),
            rays_per_second=self._stats.rays / self._seconds,
            live_paths=tuple(round(count / self._whole_samples) for count in self._live_paths),
        )

    @property
    def _ranges(self) -> Ranges:
        return self._checkpoint.ranges if self._checkpoint else Ranges(self._pixels)

    def _cut(self) -> Iterator[range]:
        missing = self._ranges.missing(self.settings.first_sample, self.settings.spp)
        even_share = sum(map(len, missing)) // (RANGES_A_WORKER * self._workers.count)
        paths = min(even_share, MAX_PATHS["cpu" if self._workers.arch == "cpu" else "gpu"])
        size = max(paths // self._pixels, 1) * self._pixels
        for span in missing:
            yield from (range(start, min(start + size, span.stop)) for start in span[::size])

    def _add(self, part: Part) -> None:
        self._tasks.log(part.notices)
        if self._checkpoint:
            with located("a worker's range"):
                part.checkpoint.provenance.require_same(self._checkpoint.provenance, "the samples so far")
        self._checkpoint = joined(self._checkpoint, part.checkpoint) if self._checkpoint else part.checkpoint
        self._add_stats(part.stats)

    def _add_stats(self, stats: Stats) -> None:
        if stats.live_paths:
            self._live_paths = summed([self._live_paths, [stats.spp * count for count in stats.live_paths]])
            self._whole_samples += stats.spp
        if before := self._stats:
            dropped = stats.non_finite_samples + before.non_finite_samples
            stats = replace(stats, rays=stats.rays + before.rays, non_finite_samples=dropped)
        self._stats = stats
        self._seconds = time.perf_counter() - self._start
