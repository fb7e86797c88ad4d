"""From parsed flags to a checked job: what to render, and where the results go."""

import time
from argparse import Namespace
from dataclasses import dataclass, replace

import scenes
from core import Scene
from ui.outputs import Outputs
from ui.overrides import override_settings, override_view


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that a headless run or a viewport starts from."""

    flags: Namespace
    source: str  # The scene's file or built-in name.
    scene: Scene  # With the flags applied, those for its settings included.
    load_seconds: float
    time_limit: float | None
    ends_on_whole_sample: bool = True  # Even if that overruns the time limit.
    outputs: Outputs

    def with_scene(self, source: str) -> "Job":
        """The same job for another file or built-in name. Raises `SceneError`."""
        scene, seconds = _load(source, self.flags)
        return replace(self, source=source, scene=scene, load_seconds=seconds)


def prepare_job(flags: Namespace) -> Job:
    """Check the outputs and load the scene. Raises `SceneError` for bad input, before any device starts."""
    outputs = Outputs(image=flags.out, stats=flags.stats, timing=flags.timing)
    outputs.check(inputs={"SCENE": flags.scene, "--env": flags.env})
    scene, seconds = _load(flags.scene, flags)
    return Job(
        flags=flags,
        source=flags.scene,
        scene=scene,
        load_seconds=seconds,
        time_limit=flags.time,
        outputs=outputs,
    )


def _load(source: str, flags: Namespace) -> tuple[Scene, float]:
    """The scene with the flags applied, and the seconds that took."""
    start = time.perf_counter()
    is_first = source == flags.scene  # A variant, a camera or a focus distance means nothing in another.
    variant = flags.variant if is_first else None
    scene = scenes.open_scene(source, glass=flags.glass, variant=variant, light_scale=flags.light_scale)
    if is_first:
        scene = override_view(scene, flags)
    scene = replace(scene, settings=override_settings(scene.settings, flags))
    return scene, time.perf_counter() - start
