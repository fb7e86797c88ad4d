"""Telling the user why a render is black or slow."""

from core.render.resources import RenderResources
from core.util.text import logger

log = logger(__name__)


class Notices:
    """It logs each cause when it arises, and not again while it lasts."""

    def __init__(self, resources: RenderResources) -> None:
        self._resources = resources
        self._was_dark = False
        self._waves_were_small = False

    def log_new(self, is_new_scene: bool) -> None:
        resources = self._resources
        is_dark = resources.device_scene.uploaded.is_dark
        if is_dark and (is_new_scene or not self._was_dark):
            log.warning(
                "%s renders black: nothing in it emits light, and its environment is black. Try --env sky.",
                resources.scene.name,
            )
        self._was_dark = is_dark

        if resources.waves_are_small and not self._waves_were_small:
            log.info(
                "To fit in device memory, a wave is only %s paths. That costs speed, and not quality.",
                f"{int(resources.plan.paths):,}",
            )
        self._waves_were_small = resources.waves_are_small
