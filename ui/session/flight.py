"""The clean picture of a changing view, from its first frame until the film has overtaken it."""

import logging
import math
from collections.abc import Callable

from core import Renderer
from core.device.compile_time import compile_seconds
from core.errors import OutOfDeviceMemoryError
from ui.session.governor import MIN_PIXELS, Governor, Plan
from ui.session.sizing import Size

log = logging.getLogger(__name__)

MAX_FRAMES_WORTH = 8  # A picture is about as good as a denoised film with the samples of this many frames.
DENOISING_WORTH = 16  # A raw film needs this many times as many.
MAX_TRIALS = 16  # The pictures that are made unseen, to find the size for a new scene.


class Flight:
    def __init__(self, renderer: Renderer, governor: Governor) -> None:
        self.pictures = 0  # Counts them all.
        self.has_room = True  # Whether there is memory for even the smallest.
        self._fits_neural = True
        self._has_warned = False
        self._renderer = renderer
        self._governor = governor
        # The paths of a film that is as good as the last picture, or 0 if that is stale.
        self._equivalent_paths = 0
        self._is_typical = False  # Whether the last picture was made just like the one before.
        self._unrecorded: Plan | None = None  # That of a picture whose costs the governor has yet to get.
        self.plan: Plan | None = None  # Of the last picture.

    def forget_costs(self) -> None:
        self._governor.forget()
        self.plan = self._unrecorded = None
        self.forget_limits()

    def forget_limits(self) -> None:
        """Memory that was short may be free by the next flight."""
        self._governor.max_pixels = math.inf
        self.has_room = self._fits_neural = True

    def drop(self) -> None:
        """Stop showing the last picture."""
        self._equivalent_paths = 0

    def advance(self, window: Size, resize: Callable[[Size], None]) -> None:
        """Make the next picture. `resize` gives the renderer the resolution that was chosen for it."""
        may_be_neural = bool(self._renderer.realtime.neural_filter)
        for _ in range(MAX_TRIALS):
            self.wait()
            plan = self._governor.plan(window, may_be_neural=may_be_neural and self._fits_neural)
            resize(plan.resolution)
            if (self._attempt(plan) and not self._governor.is_searching) or not self.has_room:
                break
        self._governor.is_searching = False

    def record_frame(self, seconds: float) -> None:
        """Take note of how long the whole frame took that showed the last picture."""
        if self._is_typical and not self._is_excused(seconds):
            self._governor.record_window(seconds - self.wait())

    def wait(self) -> float:
        """Wait for the last picture, so the later the better. Returns its seconds on the device."""
        costs = self._renderer.realtime.wait()
        seconds = costs.tracing + costs.denoising + costs.resolving
        if self._unrecorded and not self._is_excused(seconds):
            self._governor.record(self._unrecorded, costs)
        self._unrecorded = None
        return seconds

    def is_better_than_film(self, *, is_finished: bool) -> bool:
        """Whether there is a picture that the resting film has yet to overtake."""
        passes = self._renderer.passes
        if not (self._equivalent_paths and all(self._renderer.realtime.size)):
            return False
        if not passes.denoiser:
            return passes.image_paths < DENOISING_WORTH * self._equivalent_paths and not is_finished
        paths = passes.denoiser.paths
        return paths < self._equivalent_paths and not (is_finished and paths == passes.image_paths > 0)

    def _is_excused(self, seconds: float) -> bool:
        return self._renderer.realtime.follows_edit and self._governor.tolerates_in_edit(seconds)

    def _attempt(self, plan: Plan) -> bool:
        """Make a picture, and return whether there was memory for it."""
        pixels = math.prod(plan.resolution)
        compiled = compile_seconds()
        try:
            self._renderer.realtime.advance(plan.quality)
        except OutOfDeviceMemoryError as error:
            self._renderer.realtime.forget()
            self.plan = None
            if plan.quality.is_neural:  # It takes far more than the rest.
                self._fits_neural = False
            else:
                self._governor.max_pixels = max(pixels, math.prod(plan.quality.size)) / 2
                self.has_room = self._governor.max_pixels >= MIN_PIXELS
            if not (self.has_room or self._has_warned):
                log.warning("A changing view is shown raw: %s", error)
                self._has_warned = True
            return False

        # Compiling, allocating for a new size and setting up a filter say nothing of the next picture.
        has_compiled = compile_seconds() != compiled
        self._is_typical = plan == self.plan and not has_compiled
        self.plan = plan
        if self._is_typical or (self._governor.is_searching and not has_compiled):
            self._unrecorded = plan
        paths = pixels * plan.quality.samples
        self._equivalent_paths = min(self._equivalent_paths + paths, MAX_FRAMES_WORTH * paths)
        self.pictures += 1
        return True
