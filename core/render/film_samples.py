"""Which samples the film holds and which it still lacks, from a restart or from a checkpoint."""

from dataclasses import replace

import numpy as np

from core.checkpoint import Checkpoint, Provenance, Ranges
from core.checkpoint.hashes import fitting_hashes
from core.render.film_waves import SampleScheduler
from core.render.resources import RenderResources
from core.render.sample_schedulers.adaptive import AdaptiveSampleScheduler
from core.render.sample_schedulers.uniform import UniformSampleScheduler
from core.util.text import logger

log = logger(__name__)


class FilmSamples:
    """It pairs the film with the scheduler of its next samples, and with the provenance that they share."""

    scheduler: SampleScheduler

    def __init__(self, resources: RenderResources) -> None:
        self._resources = resources
        self._hashed: Provenance | None = None  # Hashing a scene is slow, so it is done on demand, and once.
        self._sealed: Checkpoint | None = None  # The film's samples, if none can be added to them.

    @property
    def done(self) -> bool:
        return self._sealed.suffices(self._resources.settings) if self._sealed else self.scheduler.done

    @property
    def provenance(self) -> Provenance:
        """What a new sample would be a sample of."""
        resources = self._resources
        if self._hashed is None:
            read = Provenance.of(resources.scene, resources.settings)
            hashes = {**read.hashes, **fitting_hashes(resources.plan.contents.objects)}
            self._hashed = replace(read, hashes=hashes)
        return replace(self._hashed, settings=resources.settings, scene=resources.scene.name)

    @property
    def of_another_scene(self) -> Checkpoint | None:
        """The film's samples, if they do not show the renderer's scene."""
        return self._sealed if self._sealed and self._sealed.provenance.other_parts(self.provenance) else None

    def forget_hashes(self) -> None:
        """Call this after a change of the scene or the settings that restarts the image."""
        self._hashed = None

    def restart(self) -> None:
        """Schedule all the samples of the settings, for a clear film."""
        self._sealed = None
        self._schedule_after(self._no_samples(), paths=0)

    def take_only(self, paths: range) -> None:
        """Schedule just these paths for a clear film, whatever the settings ask for."""
        self.scheduler = UniformSampleScheduler(self._resources, self._no_samples())
        self.scheduler.missing = [paths]

    def load(self, checkpoint: Checkpoint) -> None:
        """Fill a clear film with the checkpoint's samples, and schedule the rest."""
        self._resources.film.load(checkpoint)
        self._schedule_after(checkpoint.ranges, paths=int(checkpoint.counts.sum(dtype=np.int64)))
        if parts := checkpoint.provenance.other_parts(self.provenance):
            log.warning(
                "The scene has changed since release 1.0 rendered the file, or is now read otherwise (%s). "
                "So this is the old picture, denoised without the scene's help.",
                ", ".join(parts).replace("_", " "),
            )
            self._sealed = checkpoint
        elif checkpoint.provenance.estimator != self.provenance.estimator:
            log.info("The file's samples are of another version of the estimator, so none are added.")
            self._sealed = checkpoint

    def require_extendable(self) -> None:
        """Raise `SceneError` if new samples would not be of the same image as the film's."""
        if self._sealed:
            self._sealed.require_resumable(self.provenance)

    def checkpoint(self) -> Checkpoint:
        provenance = self.provenance
        if self._sealed:
            old = self._sealed.provenance
            provenance = replace(old, settings=provenance.settings, idle_settings=provenance.idle_settings)
        return self._resources.film.checkpoint(provenance, self.scheduler.ranges())

    def _no_samples(self) -> Ranges:
        return Ranges(len(self._resources.film.pixels))

    def _schedule_after(self, taken: Ranges, paths: int) -> None:
        # The uniform one comes first: it frees an old adaptive one's memory, and stands if a new one fails.
        self.scheduler = UniformSampleScheduler(self._resources, taken)
        if self._resources.settings.is_adaptive:
            self.scheduler = AdaptiveSampleScheduler(self._resources, paths)
