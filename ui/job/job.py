"""From parsed flags to a checked job: what to render, and where the results go."""

import logging
import os
import time
from argparse import Namespace
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import scenes
from core import Scene, SceneError
from core.checkpoint import Checkpoint, Provenance
from core.errors import located
from core.formats.atomic import real_path
from core.formats.checkpoints import is_checkpoint_file, read_checkpoint
from core.formats.destination import Destination
from core.formats.inputs import input_files
from core.formats.old_defaults import scene_to_resume
from core.scene.document import Id
from core.sequence.sequence import Sequence
from ui.job.animation_flags import override_animation, sequence_of, still_of
from ui.job.arguments import refuse_together
from ui.job.outputs import Outputs
from ui.job.overrides import override_settings, override_view
from ui.job.staging import framed, in_studio, is_bare_model, on_floor
from ui.job.stamps import Stamp, stamp, stamp_as_read

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that a headless run or a viewport starts from."""

    flags: Namespace
    source: str  # The scene's file or built-in name.
    scene: Scene  # With the flags applied, those for its settings included.
    stated: Scene  # With the camera, the environment and the settings that its file states.
    floor: Id | None = None  # The one that `--floor` or the window's studio has added.
    load_seconds: float
    stamps: Mapping[Path, Stamp]  # Of the files that it has read, by their real paths.
    is_windowed: bool = False
    time_limit: float | None
    ends_on_whole_sample: bool = True  # Even if that overruns the time limit.
    outputs: Outputs
    destination: Destination | None = None  # Of `--out`.
    resumed: Destination | None = None  # The file of `--resume`,
    earlier: Checkpoint | None = None  # and the samples that it held.
    sequence: Sequence | None = None  # If a headless run is of more than a still.

    def with_scene(self, source: str) -> "Job":
        """The same job for another file or built-in name. Raises `SceneError`."""
        return replace(self, source=source, **_load(source, self.flags, self.is_windowed)._asdict())

    def moved_to(self, source: str, overruled: Iterable[str] = ()) -> "Job":
        """The job once its scene lives in another file. Its flags follow, but for the `overruled` ones."""
        flags = vars(self.flags) | dict.fromkeys(overruled)
        if os.path.realpath(self.source) == os.path.realpath(self.flags.scene):
            flags["scene"] = source
        return replace(self, flags=Namespace(**flags), source=source)

    @property
    def states_settings(self) -> bool:
        """Whether its scene is a user's JSON file, in which all the settings can be saved."""
        return Path(self.source).suffix.lower() == ".json"


def prepare_job(flags: Namespace, *, is_windowed: bool = False) -> Job:
    """Check the outputs and load the scene. Raises `SceneError` for bad input, before any device starts."""
    refuse_together(flags, "cluster", ("timing", "sample_map"))
    outputs = Outputs(image=flags.out, stats=flags.stats, timing=flags.timing, sample_map=flags.sample_map)
    inputs = {"SCENE": flags.scene, "--env": flags.env, "--lens": flags.lens, "--resume": flags.resume}
    outputs.check(inputs.items(), allows_video=True)
    destination, resumed = _destinations(flags.out, flags.resume)
    earlier = read_checkpoint(flags.resume) if flags.resume else None
    scene, stated, floor, seconds, stamps = _load(flags.scene, flags, is_windowed)
    outputs.check_against(scene)
    sequence = None if is_windowed else sequence_of(scene, flags)
    if not (is_windowed or sequence):
        scene = still_of(scene, flags)
    if flags.cluster and scene.settings.is_adaptive and not sequence:
        raise SceneError("--cluster cannot sample adaptively: give --noise-threshold 0")
    if (
        flags.aovs
        and flags.headless
        and not (sequence or is_checkpoint_file(flags.resume or flags.out or Path()))
    ):
        log.warning("--aovs does nothing unless --out is an .exr.")
    if earlier:
        scene = _going_on_from(earlier, scene, stated, flags)
    return Job(
        flags=flags,
        source=flags.scene,
        scene=scene,
        stated=stated,
        floor=floor,
        load_seconds=seconds,
        stamps=stamps,
        is_windowed=is_windowed,
        time_limit=flags.time,
        outputs=outputs,
        destination=destination,
        resumed=resumed,
        earlier=earlier,
        sequence=sequence,
    )


def _destinations(out: Path | None, resume: Path | None) -> tuple[Destination | None, Destination | None]:
    """Give the destinations of `--out` and `--resume`, which may be one."""
    if out and resume and os.path.realpath(out) == os.path.realpath(resume):
        both = Destination(out, resumed=True)
        return both, both
    return Destination(out) if out else None, Destination(resume, resumed=True) if resume else None


def _going_on_from(earlier: Checkpoint, scene: Scene, stated: Scene, flags: Namespace) -> Scene:
    """Unless flags say otherwise, a part of a frame stays in its own range, and keeps its layers."""
    unstated = [name for name in ("first_sample", "spp", "aovs", "denoise") if getattr(flags, name) is None]
    kept = {name: getattr(earlier.provenance.settings, name) for name in unstated}
    scene = replace(scene, settings=replace(scene.settings, **kept))
    wanted = Provenance.of(scene, scene.settings)
    if flags.back_faces in (None, "show"):
        as_begun = scene_to_resume(stated, wanted, earlier.provenance, partial(override_view, flags=flags))
        scene, wanted = as_begun or (scene, wanted)
    with located(flags.resume):
        if flags.caustics:
            earlier.require_resumable(wanted)
        settings = earlier.settings_to_resume(wanted)
        is_in_place = flags.out and os.path.realpath(flags.out) == os.path.realpath(flags.resume)
        if is_in_place and earlier.provenance.settings.denoise and wanted.other_parts(earlier.provenance):
            raise SceneError(
                "it is denoised already, and its scene is no longer the same. "
                "Give another --out, since a new denoising without that scene may be worse"
            )
        return replace(scene, settings=settings)


class _Loaded(NamedTuple):
    """The fields of a `Job` that loading its scene gives."""

    scene: Scene
    stated: Scene
    floor: Id | None
    load_seconds: float
    stamps: Mapping[Path, Stamp]


def _load(source: str, flags: Namespace, is_windowed: bool) -> _Loaded:
    start = time.perf_counter()
    # A variant, an up axis, a camera or a focus distance means nothing in another scene.
    is_first = os.path.realpath(source) == os.path.realpath(flags.scene)
    own = {name: getattr(flags, name) for name in ("variant", "up_axis", "units") if is_first}
    for_all = ("glass", "light_scale", "light_temperature", "crease_angle", "back_faces")
    shared = {name: getattr(flags, name) for name in for_all}
    before_reading = {real_path(Path(source)): stamp(Path(source))}  # The other files are not known yet.
    reading_since = time.time_ns()
    stated = scenes.open_scene(source, **shared, **own)

    # The window's studio is saved with the model, as if its file stated it. The floor of a flag is not.
    scene, floor = stated, None
    if is_bare_model(stated):
        resolution = override_settings(stated.settings, flags).resolution
        if is_windowed and flags.floor is not False:
            stated, floor = in_studio(stated, resolution)
            scene = stated
        else:
            scene = framed(stated, resolution, closely=bool(flags.floor))
    if is_first:
        scene = override_view(scene, flags)

    # A turntable keeps the subject within the image, so it needs that size, and no floor yet.
    settings = scene.settings
    if is_windowed and not _states_denoising(stated):
        settings = replace(settings, denoise=True)
    scene = replace(scene, settings=override_settings(settings, flags))
    scene = override_animation(scene, flags, is_first=is_first)
    if flags.floor and is_first and floor is None:
        scene, floor = on_floor(scene)
    stamps = {real_path(file): stamp_as_read(file, reading_since) for file in input_files(scene)}
    return _Loaded(scene, stated, floor, time.perf_counter() - start, stamps | before_reading)


def _states_denoising(scene: Scene) -> bool:
    source = scene.document.source
    settings = source.content.get("Settings") if source else None
    return (settings or {}).get("DENOISE") is not None
