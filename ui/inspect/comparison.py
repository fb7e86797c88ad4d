"""Side B of an A/B view: a second renderer that keeps level with the session's. It needs no window."""

import math
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from core import Renderer
from core.settings import MAX_SPP, SETTINGS
from ui.session.pacing import Pacer
from ui.session.session import Session


class Comparison:
    """B has A's scene and settings, but for `changes`, and samples evenly.

    Making or following may raise what `Renderer` does.
    """

    def __init__(self, session: Session, changes: dict[str, Any]) -> None:
        self.changes = changes
        self.equal_time = False
        self._a = session.renderer
        self._pacer = Pacer()
        self._a_seconds = 0.0
        self._session = session
        self._a.make_room()
        self.b = Renderer(self._a.scene, self._a.settings, arch=session.job.flags.arch)
        self.b.guiding.is_compiled = self._a.guiding.is_compiled
        self.follow()

    @property
    def done(self) -> bool:
        if self.equal_time:
            return self.b.stats().render_s >= self._a.stats().render_s or self.b.done
        return self.b.progress >= self._a.progress

    @property
    def progress(self) -> float:
        return self.b.progress

    def differences(self) -> dict[str, list[str]]:
        """Describe each side, under its letter, by the settings in which the two differ.

        Another builder or scheduler takes a side off OptiX, so the tracers are those in use.
        """
        a, b = (
            replace(side.settings, tracer="optix" if side.uses_optix else "software")
            for side in (self._a, self.b)
        )
        names = [name for name in {**self.changes, "tracer": ""} if getattr(a, name) != getattr(b, name)]
        return {
            "A": [_describe(name, getattr(a, name)) for name in names],
            "B": [_describe(name, getattr(b, name)) for name in names],
        }

    def step(self, samples: float) -> None:
        """Trace a wave of B, but no further than A has come."""
        a, b = self._a.stats(), self.b.stats()
        lag = self._a.progress - self.b.progress
        if self.equal_time:
            lag = 1e3 * (a.render_s - b.render_s) / b.ms_per_sample if b.ms_per_sample else samples
        self.b.step(min(samples, lag + 1e-9))

    def follow(self, *, afresh: bool = False) -> None:
        """Take over A's scene and settings. With `afresh`, or if A has begun again, so does B."""
        settings = self._a.settings.adjusted(**{"spp": MAX_SPP, "noise_threshold": 0.0, **self.changes})
        a_seconds, last_seconds = self._a.stats().render_s, self._a_seconds
        self.b.update(scene=self._a.scene, settings=settings)
        is_stale_draft = self.b.caustics.is_draft and not self._session.previewing
        if afresh or a_seconds < last_seconds or is_stale_draft:
            self.b.restart()
        self._a_seconds = a_seconds

    def trace(self, budget: float) -> None:
        """Beside a preview, B spares its photons' pilot as A does."""
        with self.b.caustics.hurried() if self._session.previewing else nullcontext():
            self._pacer.trace(self, math.prod(self.b.settings.resolution), budget, patience=4 * budget)


def _describe(name: str, value: Any) -> str:
    if isinstance(value, bool):
        value = "on" if value else "off"
    return f"{SETTINGS[name].label} {value:{'.3g' if isinstance(value, float) else ''}}"
