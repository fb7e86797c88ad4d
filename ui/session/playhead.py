"""Where in its animation the viewport shows a scene."""

from dataclasses import dataclass, replace

from core import Scene
from ui.job.animation_flags import start_time
from ui.job.job import Job


@dataclass(frozen=True, kw_only=True)
class Playhead:
    time: float | None = None  # In seconds. With None, the scene is at rest.
    clip: str | None = None  # The name of the models' clip, or None for the first.
    is_playing: bool = False
    follows_camera: bool = True  # Whether the view is that of the animated camera, if there is one.

    @staticmethod
    def of(job: Job) -> "Playhead":
        """Start where the flags say. A turntable turns, unless they name a moment."""
        flags = job.flags
        names = [clip.name for clip in job.scene.clips]
        clip = flags.animation if flags.animation in (None, *names) else names[int(flags.animation)]
        is_playing = bool(flags.turntable) and flags.at is None
        return Playhead(time=start_time(flags), clip=clip, is_playing=is_playing)

    def clip_in(self, scene: Scene) -> str | None:
        """An edit may have removed the model that brought the clip."""
        return self.clip if any(clip.name == self.clip for clip in scene.clips) else None

    def pose(self, scene: Scene) -> Scene:
        """Give what is shown of a scene at rest. Only a paused frame has motion blur."""
        if self.time is None:
            return scene
        shutter = 0.0 if self.is_playing else scene.timing.shutter_seconds
        posed = scene.at(self.time, self.clip_in(scene), shutter)
        return posed if self.follows_camera or posed is scene else replace(posed, camera=scene.camera)
