"""The flags of animation: the moment of a still, and the frames of a sequence."""

import logging
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from core import Scene, SceneError
from core.errors import located
from core.formats.video import is_video_file
from core.scene.authoring.camera_moves import with_turntable, without_camera_move
from core.scene.authoring.keying import keyed_nodes
from core.sequence.frame_files import Pattern
from core.sequence.sequence import Sequence, check_sequence_path
from ui.job.outputs import DEFAULT_FOLDER
from ui.terminal.console import count

log = logging.getLogger(__name__)

NUMBERED = re.compile(r".*[._-]#{2,}\.(png|exr)", re.IGNORECASE)  # A name that can hardly be meant as it is.
# The tracks of a camera move that each flag overrules.
OVERRULED = {
    **dict.fromkeys(("fovy", "focal_length"), ("fov_y", "focal_length", "view_height")),
    **dict.fromkeys(("aperture", "f_number"), ("aperture", "f_number")),
    **{name: (name,) for name in ("focus", "shift", "near", "blade_rotation")},
}


def asks_for_sequence(flags: Namespace) -> bool:
    """Whether the flags alone say so. Such a run needs no `--headless`."""
    if flags.frames is not None or flags.quick or (flags.out and is_video_file(flags.out)):
        return True
    is_numbered = Pattern.of(flags.out) if flags.out else flags.headless or flags.cluster
    return bool(flags.turntable and is_numbered)


def override_animation(scene: Scene, flags: Namespace, *, is_first: bool) -> Scene:
    """A clip, a camera and a turntable's subject mean nothing in a scene that is opened later."""
    timing = scene.timing
    for name in ("fps", "frames", "shutter"):
        with located(f"--{name}"):
            timing = timing.overridden(**{name: getattr(flags, name)})
    scene = replace(scene, timing=timing)
    if not is_first:
        return scene

    with located("--animation"):
        scene.duration(flags.animation)
    if flags.turntable:
        with located("--turntable"):
            return with_turntable(scene, flags.turntable)
    if flags.camera is not None:
        return without_camera_move(scene)
    given = [name for name in OVERRULED if getattr(flags, name) is not None]
    return without_camera_move(scene, {track for name in given for track in OVERRULED[name]})


def sequence_of(scene: Scene, flags: Namespace) -> Sequence | None:
    """Give None for a still, in whose name a `#` is a character like any other."""
    is_implied = flags.out and NUMBERED.fullmatch(flags.out.name) and scene.is_animated and not flags.resume
    if not (asks_for_sequence(flags) or is_implied):
        return None
    if flags.resume:
        raise SceneError("--resume is for stills: a sequence resumes when the same command is run again")
    if flags.cluster and (flags.quick or flags.stats):
        raise SceneError(
            f"{'--quick' if flags.quick else '--stats'} cannot be used with a sequence's --cluster"
        )
    if flags.turntable and not flags.frames:
        with located("--turntable"):
            turn = range(max(round(flags.turntable * scene.timing.fps), 1))
            scene = replace(scene, timing=replace(scene.timing, frames=turn))
    path = flags.out or default_sequence_path(scene, ".####.png")
    with located("--out"):
        check_sequence_path(path)
    return Sequence(
        scene=scene,
        path=path,
        start=flags.at or 0.0,
        animation=flags.animation,
        is_quick=flags.quick,
        may_flicker=bool(flags.guiding),
    )


def default_sequence_path(scene: Scene, ending: str) -> Path:
    """It has no date, so that the same command finds its frames again."""
    return DEFAULT_FOLDER / f"{PureWindowsPath(scene.output_name or scene.name).name or 'scene'}{ending}"


def start_time(flags: Namespace) -> float | None:
    """The moment that is shown first. With None, the scene is at rest."""
    if flags.at is None and (flags.animation is not None or flags.shutter or flags.turntable):
        return 0.0
    time: float | None = flags.at
    return time


def still_of(scene: Scene, flags: Namespace) -> Scene:
    if (time := start_time(flags)) is None:
        if moves_more_than_the_camera(scene):
            log.info("%s It is rendered at rest; see --at and --frames.", describe_animation(scene))
        return scene
    if not scene.is_animated:
        log.warning("Nothing moves in %s, so all times look alike.", scene.name)
    return scene.at(time, flags.animation, scene.timing.shutter_seconds)


def moves_more_than_the_camera(scene: Scene) -> bool:
    return bool(scene.clips or keyed_nodes(scene.document))


def describe_animation(scene: Scene) -> str:
    if len(scene.clips) > 1:
        return f"{scene.name} is animated, with {count(len(scene.clips), 'clip')}."
    if moves_more_than_the_camera(scene):
        return f"{scene.name} is animated, for {scene.duration():.3g} s."
    return f"{scene.name} has a camera move of {scene.duration():.3g} s."
