"""Whether the window's film is denoised. The setting asks for it, and yet it may have to go without."""

import logging
from dataclasses import replace
from functools import cached_property

from core import Renderer, RenderSettings
from core.film.denoiser import why_unavailable
from ui.job.job import Job

log = logging.getLogger(__name__)

MIN_SPARE_MEMORY = 32 * 2**20  # Bytes, for the queues beside the denoiser.


class Denoising:
    def __init__(self) -> None:
        self._lacks_room = False
        self._has_said_so = False

    @cached_property
    def is_available(self) -> bool:
        """Whether the library is. The real-time picture has a filter of its own to fall back on."""
        if reason := why_unavailable():
            log.warning("%s. Only a changing view is filtered.", reason)
        return not reason

    def fit(self, job: Job, renderer: Renderer, settings: RenderSettings) -> None:
        """Denoising that is merely the default must not cost a scene its textures, or its place."""
        is_default = job.flags.denoise is None and job.is_windowed and not job.stated.settings.denoise
        spare = renderer.spare_bytes(replace(settings, denoise=True))
        self._lacks_room = is_default and spare < MIN_SPARE_MEMORY
        if self._lacks_room and settings.denoise and not self._has_said_so:
            log.info("There is too little device memory to denoise the resting image at this size.")
            self._has_said_so = True

    def applied_to(self, settings: RenderSettings, *, is_raw: bool) -> RenderSettings:
        """The film is denoised only where that is wanted now, and possible."""
        if settings.denoise and (is_raw or not self.is_available or self._lacks_room):
            return replace(settings, denoise=False)
        return settings
