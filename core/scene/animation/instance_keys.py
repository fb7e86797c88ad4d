"""The keys of many nodes at once, which may come and go, as particles do."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.scene.animation.keys import Keys
from core.scene.arrays import Floats, Integers
from core.scene.transforms import compose, decompose, quaternion_of, quaternion_rotation

MAX_SHEAR = 1e-5  # Relative. With more, a transform has no translation, rotation and scale.


class InstanceFrame(NamedTuple):
    """The instances that show at one time."""

    indices: Integers  # In rising order.
    transforms: Floats  # To their parent's space.


@dataclass(frozen=True, eq=False)
class InstanceKeys:
    """An instance that two frames in a row have moves between them. Any other holds until the second.

    Only the two frames around a time are decomposed, so that a frame costs nothing until it shows.
    """

    nodes: Integers  # Of the rig, by the index of an instance.
    rest: Floats  # The transforms of those nodes.
    frames: tuple[InstanceFrame, ...]
    numbers: Keys  # Of the frames, with linear interpolation.

    @cached_property
    def moving_nodes(self) -> Integers:
        moves = np.zeros(len(self.nodes), bool)
        for indices, transforms in self.frames:
            still = np.flatnonzero(~moves[indices])
            moves[indices[still]] = (transforms[still] != self.rest[indices[still]]).any(axis=(1, 2))
        return self.nodes[moves]

    @cached_property
    def blinking_nodes(self) -> Integers:
        """List those that some frame lacks."""
        counts = np.zeros(len(self.nodes), int)
        for frame in self.frames:
            counts[frame.indices] += 1
        return self.nodes[counts < len(self.frames)]

    def at(self, own_time: float) -> tuple[Integers, Floats]:
        """Give the nodes that show, and their transforms."""
        number, share = divmod(float(self.numbers.at(own_time)), 1)
        indices, transforms = self.frames[int(number)]
        if share:
            later = self.frames[int(number) + 1]
            _, before, after = np.intersect1d(indices, later.indices, assume_unique=True, return_indices=True)
            transforms = transforms.copy()
            transforms[before] = _between(transforms[before], later.transforms[after], share)
        return self.nodes[indices], transforms


def _between(start: Floats, end: Floats, share: float) -> Floats:
    """Interpolate the translations, rotations and scales of transforms, or the elements of sheared ones."""
    blends = start + share * (end - start)
    turning = np.flatnonzero((start != end)[:, :3, :3].any(axis=(1, 2)))
    if not len(turning):
        return blends
    ends = np.stack([start[turning], end[turning]])
    translations, rotations, scales = decompose(ends)
    quaternions = quaternion_of(rotations)
    errors = abs(compose(translations, quaternion_rotation(quaternions), scales) - ends)
    has_no_shear = errors.max(axis=(0, 2, 3)) <= MAX_SHEAR * abs(scales).max(axis=(0, 2))
    rotation = quaternion_rotation(Keys([0, 1], quaternions).rotation_at(share))
    turned = compose(blends[turning, :3, 3], rotation, scales[0] + share * (scales[1] - scales[0]))
    blends[turning[has_no_shear]] = turned[has_no_shear]
    return blends
