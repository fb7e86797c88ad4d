"""Tracks, which give keys to one property of something, and clips, which play tracks together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from core.errors import SceneError, located
from core.scene.animation.fields import value_shape
from core.scene.animation.instance_keys import InstanceKeys
from core.scene.animation.keys import Keys
from core.scene.arrays import Floats
from core.scene.checks import check_number

Subject = Literal["node", "material", "light", "camera"]
QUATERNIONS = ("rotation", "orientation")


@dataclass(frozen=True, eq=False)
class Track:
    """The keys of one property. In a rig, `target` is an index of the model's file, and otherwise an `Id`.

    - A "node" has `translation`, `rotation` (a quaternion, as x, y, z, w) or `angles` (degrees, as in
      `euler_rotation`), and `scale`, all in its parent's space, or a whole `matrix`. It also has `visible`,
      and in a rig the `weights` of its morph targets. A light's position and direction are its own fields.
    - A "material" has each of its numbers and colours, and for each texture `normal_texture.offset`,
      `.rotation` and `.scale`, and so on. The target of a user's track is an object, or a group of them.
    - A "light" has each of its numbers, vectors and colours, and `brightness`, which multiplies its colour.
    - The "camera" has each of its numbers and vectors, such as `eye`, `look_at`, `fov_y` and `focus`. It also
      has an `orientation`, a quaternion that turns a view along −z with +y up, and `orbit`, the degrees by
      which the eye has gone round `look_at`, anticlockwise about `up`. A user's track has no target.

    Two tracks of one clip on the same property of a material, a light or a camera multiply.
    """

    subject: Subject
    target: int
    property: str
    keys: Keys

    def __post_init__(self) -> None:
        wanted = value_shape(self.subject, self.property)
        given = self.keys.values.shape[1:]
        if len(given) != len(wanted) or any(a not in (b, None) for a, b in zip(wanted, given, strict=True)):
            with located(f"the keys of {self.property}"):
                size = "×".join(str(length or "some") for length in wanted) or "one"
                raise SceneError(f"each value must have {size} numbers, not the shape {given}")


@dataclass(frozen=True, eq=False)
class Clip:
    """Tracks that start together at 0 seconds. After the end the last pose holds, unless the clip `loops`."""

    name: str
    tracks: tuple[Track, ...]
    duration: float = 0.0  # If it is not given, the time of the last key.
    loops: bool = False
    instances: tuple[InstanceKeys, ...] = ()  # Only a rig's clip has them.

    def __post_init__(self) -> None:
        object.__setattr__(self, "tracks", tuple(self.tracks))
        check_number("a clip's duration", self.duration, low=0)
        if not self.duration:
            ends = (float(track.keys.times[-1]) for track in self.tracks)
            object.__setattr__(self, "duration", max([0.0, *ends]))

    def own_time(self, seconds: float, loops: bool = False) -> float:
        """Give the time within the clip. With `loops`, it loops whatever it says itself."""
        if (self.loops or loops) and self.duration:
            return seconds % self.duration
        return min(seconds, self.duration)

    def targets(self, subject: Subject, properties: Collection[str]) -> list[int]:
        """List those that have keys for any of these properties."""
        batches = (
            targets for kind, name, targets, _ in self._batches if kind == subject and name in properties
        )
        return [target for targets in batches for target in targets]

    def sample(self, own_time: float) -> Iterator[tuple[Subject, str, list[int], Floats]]:
        """Yield a subject, a property, some targets, and the value for each of those."""
        for subject, name, targets, keys in self._batches:
            yield subject, name, targets, (keys.rotation_at if name in QUATERNIONS else keys.at)(own_time)

    @cached_property
    def _batches(self) -> list[tuple[Subject, str, list[int], Keys]]:
        """Tracks that differ only in their targets and values, joined. A skeleton has hundreds."""
        alike = defaultdict(list)
        for track in self.tracks:
            keys = track.keys
            form = keys.interpolation, keys.times.tobytes(), keys.values.shape, keys.tangents is None
            alike[track.subject, track.property, form].append(track)
        return [
            (subject, name, [track.target for track in tracks], _stacked([track.keys for track in tracks]))
            for (subject, name, _), tracks in alike.items()
        ]


def distinct_names(names: Iterable[str]) -> list[str]:
    """Number the names that were there before, so that each can choose its clip."""
    taken: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for name in names:
        own = name
        while own in taken:
            uses[name] += 1
            own = f"{name} {uses[name] + 1}"
        taken[own] = None
    return list(taken)


def _stacked(all_keys: list[Keys]) -> Keys:
    first = all_keys[0]
    tangents = [keys.tangents for keys in all_keys if keys.tangents is not None]
    values = np.stack([keys.values for keys in all_keys], axis=1)
    return Keys(first.times, values, first.interpolation, np.stack(tangents, axis=2) if tangents else None)
