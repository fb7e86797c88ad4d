"""Camera moves. Each is a clip of the user's own, and takes the place of any other camera tracks."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from core.errors import SceneError
from core.scene.animation import Clip, Keys, Track
from core.scene.animation.fields import camera_with
from core.scene.animation.keys import by_shortest_arcs
from core.scene.arrays import Floats, Vector, as_vector
from core.scene.authoring.splines import smooth_keys
from core.scene.camera import Camera
from core.scene.checks import ROUNDING, check_number, check_positive, check_type
from core.scene.framing import box_corners, outline_boxes
from core.scene.scene import Scene, check_scene
from core.scene.shapes import SceneObject
from core.scene.subject import subject_bounds
from core.scene.transforms import quaternion_of

TURNTABLE, PATH = "turntable", "camera path"  # The names of their clips.
VERTICAL = (0.0, 1.0, 0.0)
LEVEL = 1e-3  # A view is level if the sine of its roll is less.
STEEP = 0.95  # The sine of a pitch beyond which the vertical no longer says which way is up in the image.
ORBIT_STEP = 5  # The degrees between the views in which a turntable's subject must fit.

RECORDING_RATE = 60  # A flight is resampled to so many views a second.
KEY_SECONDS = 0.1  # The least between its keys.
KERNEL_REACH = 3  # In standard deviations.

View = tuple[float, Camera]  # With its time.


def camera_tracks(scene: Scene) -> list[Track]:
    return [track for clip in scene.document.own_clips for track in clip.tracks if track.subject == "camera"]


def without_camera_move(scene: Scene, properties: Collection[str] | None = None) -> Scene:
    """Drop all of the user's camera tracks, or those of these properties."""
    dropped = [t for t in camera_tracks(scene) if properties is None or t.property in properties]
    if not dropped:
        return scene
    clips = []
    for clip in scene.document.own_clips:
        kept = tuple(track for track in clip.tracks if track not in dropped)
        if kept:
            clips.append(clip if kept == clip.tracks else Clip(clip.name, kept, loops=clip.loops))
    return scene.with_document(scene.at_rest().current_document().with_clips(clips))


def with_camera_move_of(other: Scene, scene: Scene) -> Scene:
    tracks = camera_tracks(other)
    clips = [replace(c, tracks=tuple(t for t in c.tracks if t in tracks)) for c in other.document.own_clips]
    return _with_move(scene, *(clip for clip in clips if clip.tracks))


def with_turntable(
    scene: Scene, seconds: float, center: ArrayLike | None = None, *, subject: Sequence[SceneObject] = ()
) -> Scene:
    """Give the scene with a camera that circles once in so many seconds, again and again.

    It starts where the camera is, and goes round the vertical through `center`. By default that is the middle
    of the subject, or what the camera looks at if it is within the subject. A camera that shows the whole
    subject backs off as far as it must to do so from all sides. `subject` names its objects.
    """
    check_scene(scene)
    check_positive("a turntable's time", seconds)
    camera = scene.camera
    up = np.divide(camera.up, math.hypot(*camera.up) or 1)
    vertical = np.array(VERTICAL) if up[1] > LEVEL or not up.any() else up
    subject = subject or scene.objects
    box = subject_box(subject, camera) if center is None else None
    pivot = center if box is None else box.mean(axis=0)
    look_at = (
        camera.look_at if pivot is None else as_vector(_aim_at_axis(camera, np.asarray(pivot), vertical))
    )
    camera = replace(camera, look_at=look_at, up=as_vector(vertical))
    width, height = scene.settings.resolution
    eye = camera.eye if box is None else _backed_off(camera, subject, box, width / height)
    still = {"eye": eye, "look_at": look_at, "up": vertical}
    tracks = [_track(name, Keys([0], np.array([value]))) for name, value in still.items()]
    tracks.append(_track("orbit", Keys([0, seconds], [0, 360])))
    return _with_move(scene, Clip(TURNTABLE, tuple(tracks), loops=True))


def subject_box(objects: Sequence[SceneObject], camera: Camera) -> Floats | None:
    """Give the box around their subject, unless the camera is within that or looks away from it."""
    low, high = subject_bounds(objects)
    eye, middle = np.array(camera.eye), (low + high) / 2
    is_within = ((low < eye) & (eye < high))[::2].all()  # Seen from above.
    return None if is_within or (middle - eye) @ camera.basis()[2] <= 0 else np.array([low, high])


def with_camera_path(scene: Scene, cameras: Sequence[Camera], times: ArrayLike) -> Scene:
    """Give the scene with a camera that passes smoothly through these, with their view angles and focus.

    `times` has the seconds of each, or is one number: the time of the whole path, shared out by distance.
    """
    check_scene(scene)
    for camera in cameras:
        check_type("each of a path's cameras", camera, Camera, "a Camera")
    if not cameras:
        raise SceneError("a camera path needs at least one camera")
    if np.ndim(times) == 0:
        check_positive("a path's time", float(np.asarray(times)))
        times = np.asarray(times) * _shares_of_the_way(cameras)
    values = _values_of(cameras)
    return _with_move(scene, _path(np.asarray(times), values, _are_level(cameras)))


def with_flight(scene: Scene, views: Sequence[View], smoothing: float) -> Scene:
    """Make a path of a recorded flight. `smoothing` is the standard deviation of its blur, in seconds."""
    check_number("the smoothing", smoothing, 0, 10)
    times = np.array([time for time, _ in views])
    cameras = [camera for _, camera in views]
    steps = max(round((times[-1] - times[0]) * RECORDING_RATE), 1)
    even_times = np.linspace(times[0], times[-1], steps + 1)
    stride = round(max(smoothing, KEY_SECONDS) * RECORDING_RATE)
    keyed = np.linspace(0, steps, math.ceil(steps / stride) + 1).round().astype(int)

    values = {}
    for name, recorded in _values_of(cameras).items():
        columns = recorded.reshape(len(times), -1).T
        blurred = [_blurred(np.interp(even_times, times, column), smoothing) for column in columns]
        values[name] = np.transpose(blurred)[keyed].reshape(-1, *recorded.shape[1:])
    return _with_move(scene, _path(even_times[keyed], values, _are_level(cameras)))


def path_views(scene: Scene) -> list[View]:
    """List the keys of the scene's camera path. A turntable has none."""
    for clip in scene.document.own_clips:
        tracks = {track.property: track for track in clip.tracks if track.subject == "camera"}
        if tracks and "orbit" not in tracks:
            times = max((track.keys.times for track in tracks.values()), key=len).tolist()
            alone = Clip(clip.name, tuple(tracks.values()))
            samples = ({name: values[0] for _, name, _, values in alone.sample(time)} for time in times)
            return [(time, camera_with(scene.camera, s)) for time, s in zip(times, samples, strict=True)]
    return []


def _with_move(scene: Scene, *clips: Clip) -> Scene:
    scene = without_camera_move(scene.at_rest())
    document = scene.current_document()
    return scene.with_document(document.with_clips((*document.own_clips, *clips)))


def _track(name: str, keys: Keys) -> Track:
    return Track("camera", 0, name, keys)


def _aim_at_axis(camera: Camera, pivot: Floats, vertical: Floats) -> Floats:
    """Find the point of the vertical through `pivot` that the camera sees at its present pitch."""
    _, _, forward = camera.basis()
    rise = forward @ vertical
    if abs(rise) > STEEP:
        return pivot
    offset = pivot - camera.eye
    across = offset - (offset @ vertical) * vertical
    return np.asarray(camera.eye + across + vertical * math.hypot(*across) * rise / math.sqrt(1 - rise**2))


def _backed_off(camera: Camera, objects: Sequence[SceneObject], box: Floats, aspect: float) -> Vector:
    """Give the eye from which a subject that is all in view stays so in an orbit."""

    def lacking_distance(corners: Floats, degrees: float) -> float:
        turned = camera_with(camera, {"orbit": np.array(degrees)})
        across, above, depth = np.array(turned.basis()) @ (corners - turned.eye).T
        return float((np.maximum(abs(across) / aspect, abs(above)) / camera.half_height - depth).max())

    outline = box_corners(outline_boxes(objects, *box))
    if camera.view_height or any(camera.shift) or lacking_distance(outline, 0) > 0:
        return camera.eye
    corners = box_corners(box[None])
    lack = max(0.0, *(lacking_distance(corners, degrees) for degrees in range(0, 360, ORBIT_STEP)))
    return as_vector(camera.eye - lack * camera.basis()[2])


def _values_of(cameras: Sequence[Camera]) -> dict[str, Floats]:
    """Give the values of a path's tracks. It turns the camera itself, so its subject may pass behind it."""
    values = {
        "eye": np.array([camera.eye for camera in cameras], float),
        "orientation": by_shortest_arcs(np.array([quaternion_of(c.pose("opengl")[:3, :3]) for c in cameras])),
        "focus": np.array([camera.focus_distance for camera in cameras]),
    }
    if all(camera.view_height for camera in cameras):
        values["view_height"] = np.array([camera.view_height for camera in cameras])
    else:
        values["fov_y"] = np.array([camera.vertical_angle for camera in cameras], float)
    return values


def _are_level(cameras: Sequence[Camera]) -> bool:
    bases = [camera.basis() for camera in cameras]
    return all(abs(right[1]) < LEVEL and up[1] > 0 and abs(ahead[1]) < STEEP for right, up, ahead in bases)


def _path(times: Floats, values: dict[str, Floats], is_level: bool) -> Clip:
    """Between level views the horizon stays level, although the shortest turn would tip it."""
    tracks = []
    for name, keyed in values.items():
        keys = smooth_keys(times, keyed, are_rotations=name == "orientation")
        is_constant = keyed.ndim == 1 and np.allclose(keyed, keyed[0], rtol=ROUNDING, atol=0)
        tracks.append(_track(name, Keys([0], keyed[:1]) if is_constant else keys))
    if is_level:
        tracks.append(_track("up", Keys([0], [VERTICAL])))
    return Clip(PATH, tuple(tracks))


def _shares_of_the_way(cameras: Sequence[Camera]) -> Floats:
    """A leg counts by the root of its length, which keeps a spline from looping (Yuksel et al. 2011).

    Its length includes the way that the point of focus goes, so that a turn on the spot takes time too.
    """
    targets = [camera.eye + camera.focus_distance * camera.basis()[2] for camera in cameras]
    eye_legs = [math.dist(a.eye, b.eye) for a, b in pairwise(cameras)]
    legs = np.sqrt(np.add(eye_legs, [math.dist(a, b) / 2 for a, b in pairwise(targets)]))
    legs[legs == 0] = legs.mean() if legs.any() else 1  # A pause, a zoom or a change of focus.
    return np.asarray(np.r_[0, np.cumsum(legs) / legs.sum()])


def _blurred(samples: Floats, seconds: float) -> Floats:
    """Blur with a Gaussian. The samples are mirrored through each end, which therefore stays where it is."""
    deviation = seconds * RECORDING_RATE
    reach = math.ceil(KERNEL_REACH * deviation)
    if not reach:
        return samples
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / deviation) ** 2)
    padded = np.pad(samples, reach, "reflect", reflect_type="odd")
    return np.convolve(padded, weights / weights.sum(), "valid")
