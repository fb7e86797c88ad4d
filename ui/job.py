"""From parsed flags to a checked job: what to render, and where the results go."""

import logging
import os
import time
from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path

import scenes
from core import Scene, SceneError
from core.errors import located
from core.formats.destination import Destination
from core.formats.frames import is_frame_file, read_frame
from core.frame import Frame, Recipe
from ui.arguments import refuse_together
from ui.outputs import Outputs
from ui.overrides import VIEW_FLAGS, override_settings, override_view

log = logging.getLogger(__name__)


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
    destination: Destination | None = None  # Of `--out`.
    resumed: Destination | None = None  # The file of `--resume`,
    earlier: Frame | None = None  # and the samples that it held.

    def with_scene(self, source: str) -> "Job":
        """The same job for another file or built-in name. Raises `SceneError`."""
        scene, seconds = _load(source, self.flags)
        return replace(self, source=source, scene=scene, load_seconds=seconds)

    def saved_as(self, scene: Scene, path: Path) -> "Job":
        """The job once its scene has been saved. The file holds what the flags for the view did to it."""
        flags = Namespace(**vars(self.flags) | dict.fromkeys(VIEW_FLAGS))
        return replace(self, flags=flags, source=str(path), scene=scene)

    @property
    def states_settings(self) -> bool:
        """Whether its scene is a user's JSON file, in which all the settings can be saved."""
        return Path(self.source).suffix.lower() == ".json"


def prepare_job(flags: Namespace) -> Job:
    """Check the outputs and load the scene. Raises `SceneError` for bad input, before any device starts."""
    refuse_together(flags, "cluster", ("timing", "sample_map"))
    outputs = Outputs(image=flags.out, stats=flags.stats, timing=flags.timing, sample_map=flags.sample_map)
    inputs = {"SCENE": flags.scene, "--env": flags.env, "--lens": flags.lens, "--resume": flags.resume}
    outputs.check(inputs)
    destination, resumed = _destinations(flags.out, flags.resume)
    earlier = read_frame(flags.resume) if flags.resume else None
    scene, seconds = _load(flags.scene, flags)
    outputs.check_against(scene)
    if flags.cluster and scene.settings.is_adaptive:
        raise SceneError("--cluster cannot sample adaptively: give --noise-threshold 0")
    if flags.aovs and flags.headless and not is_frame_file(flags.resume or flags.out or Path()):
        log.warning("--aovs does nothing unless --out is an .exr.")
    if earlier:
        scene = _going_on_from(earlier, scene, flags)
    return Job(
        flags=flags,
        source=flags.scene,
        scene=scene,
        load_seconds=seconds,
        time_limit=flags.time,
        outputs=outputs,
        destination=destination,
        resumed=resumed,
        earlier=earlier,
    )


def _destinations(out: Path | None, resume: Path | None) -> tuple[Destination | None, Destination | None]:
    """Those of `--out` and `--resume`, which may be one."""
    if out and resume and os.path.realpath(out) == os.path.realpath(resume):
        both = Destination(out, resumed=True)
        return both, both
    return Destination(out) if out else None, Destination(resume, resumed=True) if resume else None


def _going_on_from(earlier: Frame, scene: Scene, flags: Namespace) -> Scene:
    """Unless flags say otherwise, a part of a frame stays in its own range, and keeps its layers."""
    unstated = [name for name in ("first_sample", "spp", "aovs", "denoise") if getattr(flags, name) is None]
    kept = {name: getattr(earlier.recipe.settings, name) for name in unstated}
    scene = replace(scene, settings=replace(scene.settings, **kept))
    with located(flags.resume):
        earlier.require_resumable(Recipe.of(scene, scene.settings))
    return scene


def _load(source: str, flags: Namespace) -> tuple[Scene, float]:
    """The scene with the flags applied, and the seconds that took."""
    start = time.perf_counter()
    # A variant, a camera or a focus distance means nothing in another scene.
    is_first = os.path.realpath(source) == os.path.realpath(flags.scene)
    variant = flags.variant if is_first else None
    scene = scenes.open_scene(source, glass=flags.glass, variant=variant, light_scale=flags.light_scale)
    if is_first:
        scene = override_view(scene, flags)
    scene = replace(scene, settings=override_settings(scene.settings, flags))
    return scene, time.perf_counter() - start
