"""One state of a scene on the device. Its way there runs in one direction: plan, upload, build."""

import traceback
from dataclasses import replace

from core.budget.plan import MemoryPlan
from core.integrator.tracing.tracer import Tracer
from core.render.tracers.choice import TracerChoice
from core.scene import Scene
from core.scene.change import Change
from core.settings import RenderSettings
from core.upload.scene import UploadedScene


class DeviceScene:
    """It takes over from `previous` whatever `change` leaves right. If this fails, `previous` stays whole."""

    def __init__(
        self,
        scene: Scene,
        settings: RenderSettings,
        plan: MemoryPlan,
        change: Change | None = None,
        previous: "DeviceScene | None" = None,
        tracers: TracerChoice | None = None,
    ) -> None:
        # The plan has settled the textures' sizes, and where each primitive is stored.
        fitted = replace(scene, objects=plan.contents.objects)

        # Upload the geometry, the materials, the lights and the media.
        old_upload = previous.uploaded if previous else None
        self.uploaded: UploadedScene = UploadedScene(
            fitted, settings, plan.contents.storage, change, old_upload
        )

        # Build the acceleration structure over that geometry.
        try:
            old_tracer = previous.tracer if previous else None
            self.tracer: Tracer = (tracers or TracerChoice()).build(self.uploaded, settings, plan, old_tracer)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was allocated so far.
            if old_upload:
                old_upload.restore(self.uploaded.rewritten)
            raise
        self.world = self.uploaded.world(self.tracer.shapes)
