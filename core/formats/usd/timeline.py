"""A stage's time samples as the nodes and the tracks of a rig."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from pxr import Usd, UsdGeom

from core.errors import SceneError
from core.formats.usd.stage import Stage, matrices
from core.scene.animation import Clip, Interpolation, Keys, Rig, Track
from core.scene.animation.clip import Subject
from core.scene.animation.fields import PROPERTIES
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Floats
from core.scene.transforms import compose, decompose, quaternion_of, quaternion_rotation

MAX_FRAMES = 2**14  # At which a transform is sampled between its own samples.
MAX_SHEAR = 1e-5  # Relative. With more, a transform has no translation, rotation and scale.


class Anchor(NamedTuple):
    """Where a prim hangs in the rig."""

    node: int
    offset: Floats  # From the prim's space to the node's.


class Timeline:
    """Builds a rig, with a node for each prim that has time samples. The others become offsets."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._tracks: list[Track] = []
        self._parents = [NO_PARENT]
        self._transforms: list[Floats] = [np.eye(4)]
        self._is_hidden = [False]
        self._anchors: dict[Usd.Prim, Anchor] = {stage.usd.GetPseudoRoot(): Anchor(0, np.eye(4))}
        usd = stage.usd
        self._start = usd.GetStartTimeCode()
        self._end = usd.GetEndTimeCode()
        self._has_range = usd.HasAuthoredTimeCodeRange() and self._start < self._end
        self._rate = usd.GetTimeCodesPerSecond()
        if not 0 < self._rate < math.inf:
            raise SceneError(f"timeCodesPerSecond must be above 0, not {self._rate}")

    def rig(self, space: Floats, more: Iterable[Track]) -> Rig | None:
        """Give the rig with these tracks beside its own, or None if nothing changes."""
        if not (tracks := (*self._tracks, *more)):
            return None
        duration = (self._end - self._start) / self._rate if self._has_range else 0.0
        return Rig(
            parents=np.array(self._parents),
            transforms=np.array(self._transforms),
            clips=(Clip(self.stage.path.stem, tracks, duration),),
            is_hidden=np.array(self._is_hidden),
            space=space,
        )

    def anchor(self, prim: Usd.Prim) -> Anchor:
        if prim not in self._anchors:
            self._anchors[prim] = self._new_anchor(prim)
        return self._anchors[prim]

    def node_at(self, anchor: Anchor) -> int:
        """Add a node whose space is that of the anchor's prim."""
        return self.node(anchor.node, anchor.offset)

    def node(self, parent: int, transform: Floats) -> int:
        self._parents.append(parent)
        self._transforms.append(transform)
        self._is_hidden.append(False)
        return len(self._parents) - 1

    def codes(self, samples: Iterable[float], in_every_frame: bool = False) -> list[float]:
        """Give the time codes that keys are needed at, within the stage's range. A constant needs none."""
        codes = np.unique(np.fromiter(samples, float))
        if len(codes) < 2:
            return []
        if self._has_range:
            codes = np.unique(codes.clip(self._start, self._end))
        if in_every_frame:
            step = self._rate / (self.stage.usd.GetFramesPerSecond() or 24)
            codes = np.union1d(codes, np.arange(codes[0], codes[-1], max(step, np.ptp(codes) / MAX_FRAMES)))
        return list(codes.tolist())

    def add(
        self, name: str, node: int, codes: Sequence[float], values: Any, how: Interpolation = "linear"
    ) -> None:
        self._tracks += self._tracks_of("node", node, name, codes, values, how)

    def move(self, node: int, codes: Sequence[float], transforms: Floats) -> None:
        """Give a node these transforms, as components unless they have shear."""
        if not np.isfinite(transforms).all():
            self.add("matrix", node, codes, transforms)  # That says what is wrong.
            return
        translations, rotations, scales = decompose(transforms)
        quaternions = quaternion_of(rotations)
        errors = compose(translations, quaternion_rotation(quaternions), scales) - transforms
        if abs(errors).max() > MAX_SHEAR * abs(scales).max():
            self.add("matrix", node, codes, transforms)
            return
        for name, values in (("translation", translations), ("rotation", quaternions), ("scale", scales)):
            self.add(name, node, codes, values)

    def field_tracks(
        self,
        subject: Subject,
        target: int,
        codes: Sequence[float],
        read: Callable[[Stage], Mapping[str, Any]],
    ) -> list[Track]:
        """Read the fields of a material, a light or a camera at each time, and key those that change."""
        try:
            states = [read(self.stage.at(code)) for code in codes]
        except SceneError as error:
            self.stage.notes.warn(f"at some time {error}, so a {subject} is not animated")
            return []
        tracks = []
        for name in PROPERTIES[subject] if states else ():
            values = [state.get(name) for state in states]
            if None not in values and len(set(values)) > 1:
                tracks += self._tracks_of(subject, target, name, codes, values, "linear")
        return tracks

    def _tracks_of(
        self,
        subject: Subject,
        target: int,
        name: str,
        codes: Sequence[float],
        values: Any,
        how: Interpolation,
    ) -> list[Track]:
        try:
            return [
                Track(subject, target, name, Keys(np.subtract(codes, self._start) / self._rate, values, how))
            ]
        except SceneError as error:
            self.stage.notes.warn(f"{error}, so some time samples are left out")
            return []

    def _new_anchor(self, prim: Usd.Prim) -> Anchor:
        node, offset = self.anchor(prim.GetParent())
        if xformable := UsdGeom.Xformable(prim):
            if xformable.GetResetXformStack():
                node = 0
                offset = np.eye(4)
            local = self.stage.local_transform(xformable)
            # USD interpolates each operation by itself, such as an angle from 0 to 360 degrees.
            if codes := self.codes(xformable.GetTimeSamples(), in_every_frame=True):
                node = self.node(self.node(node, offset), local)
                self.move(node, codes, matrices([xformable.GetLocalTransformation(code) for code in codes]))
                offset = np.eye(4)
            else:
                offset = offset @ local
        visibility = prim.GetAttribute("visibility")
        if visibility and (codes := self.codes(visibility.GetTimeSamples())):
            node = self.node(node, np.eye(4))
            self._is_hidden[node] = visibility.Get(self.stage.time) == "invisible"
            self.add("visible", node, codes, [visibility.Get(code) != "invisible" for code in codes], "step")
        return Anchor(node, offset)


def samples_of(attributes: Iterable[Usd.Attribute]) -> list[float]:
    """List the time codes of the samples of those that may change."""
    varying = (each for each in attributes if each and each.ValueMightBeTimeVarying())
    return [code for attribute in varying for code in attribute.GetTimeSamples()]
