"""A stage's time samples as the nodes and the tracks of a rig."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from pxr import Usd, UsdGeom

from core.errors import SceneError
from core.formats.usd.stage import Stage, matrices
from core.scene.animation import Clip, Flipbook, InstanceFrame, InstanceKeys, Interpolation, Keys, Rig, Track
from core.scene.animation.clip import Subject
from core.scene.animation.fields import PROPERTIES
from core.scene.animation.instance_keys import MAX_SHEAR
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Floats
from core.scene.transforms import compose, decompose, quaternion_of, quaternion_rotation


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
        self._resized: dict[int, Sequence[float]] = {}  # The codes of the nodes whose scales change.
        self._instances: dict[InstanceKeys, Sequence[float]] = {}  # With their time codes.
        self._ends: list[float] = []  # The last times of the keys that are in no track.
        self._anchors: dict[Usd.Prim, Anchor] = {stage.usd.GetPseudoRoot(): Anchor(0, np.eye(4))}
        usd = stage.usd
        self._start = usd.GetStartTimeCode()
        self._rate = usd.GetTimeCodesPerSecond()
        if not 0 < self._rate < math.inf:
            raise SceneError(f"timeCodesPerSecond must be above 0, not {self._rate}")

    def rig(self, space: Floats) -> Rig | None:
        """Give the rig as it is so far, or None if nothing changes."""
        if not (self._tracks or self._ends):
            return None
        ends = [0.0, *self._ends, *(float(track.keys.times[-1]) for track in self._tracks)]
        duration = self.stage.duration or max(ends)
        return Rig(
            parents=np.array(self._parents),
            transforms=np.array(self._transforms),
            clips=(
                Clip(self.stage.path.stem, tuple(self._tracks), duration, instances=tuple(self._instances)),
            ),
            is_hidden=np.array(self._is_hidden),
            space=space,
        )

    def seconds(self, code: float) -> float:
        return float((code - self._start) / self._rate)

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

    def resizing_codes(self, node: int) -> list[float]:
        """List the time codes of the keys that change a node's scale, or that of one above it."""
        above = [] if (parent := self._parents[node]) == NO_PARENT else self.resizing_codes(parent)
        return [*above, *self._resized.get(node, ())]

    def note_resized_instances(self, keys: InstanceKeys) -> None:
        """Let `resizing_codes` know of them. Only lamps need that."""
        _, _, rest = decompose(keys.rest)
        is_resized = np.zeros(len(rest), bool)
        for indices, transforms in keys.frames:
            _, _, scales = decompose(transforms)
            is_resized[indices] |= abs(scales - rest[indices]).max(axis=1) > MAX_SHEAR * abs(scales).max(
                axis=1
            )
        self._resized |= dict.fromkeys(keys.nodes[is_resized].tolist(), self._instances[keys])

    def _show(self, node: int, codes: Sequence[float], is_shown: Any, is_hidden_at_rest: bool) -> None:
        self._is_hidden[node] = is_hidden_at_rest
        if is_hidden_at_rest or not np.all(is_shown):
            self.add("visible", node, codes, is_shown, "step")

    def counter(self, codes: Sequence[float], how: Interpolation) -> Keys:
        """Give keys that count these time codes from 0."""
        times = list(map(self.seconds, codes))
        self._ends.append(times[-1])
        return Keys(times, np.arange(len(times)), how)

    def flipbook(self, field: str, codes: Sequence[float], pages: Sequence[Any]) -> Flipbook:
        return Flipbook(field, tuple(pages), self.counter(codes, "step"))

    def instances(
        self, parent: int, rest: Floats, codes: Sequence[float], frames: Sequence[InstanceFrame]
    ) -> InstanceKeys:
        """Add a node for each transform of `rest`. As at rest, an instance that is not finite is not seen."""
        nodes = np.array([self.node(parent, transform) for transform in rest], int)
        keys = InstanceKeys(nodes, rest, tuple(map(_finite, frames)), self.counter(codes, "linear"))
        self._instances[keys] = codes
        return keys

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
        _, _, scale_at_rest = decompose(self._transforms[node])
        if abs(scales - scale_at_rest).max() > MAX_SHEAR * abs(scales).max():
            self._resized[node] = codes
        quaternions = quaternion_of(rotations)
        errors = compose(translations, quaternion_rotation(quaternions), scales) - transforms
        if abs(errors).max() > MAX_SHEAR * abs(scales).max():
            self.add("matrix", node, codes, transforms)
            return
        for name, values in (("translation", translations), ("rotation", quaternions), ("scale", scales)):
            self.add(name, node, codes, values)

    def key_fields(
        self,
        subject: Subject,
        target: int,
        codes: Sequence[float],
        read: Callable[[Stage], Mapping[str, Any]],
    ) -> list[Mapping[str, Any]]:
        """Give the fields of a material, a light or a camera at each time, and key the numbers that vary."""
        try:
            states = [read(self.stage.at(code)) for code in codes]
        except SceneError as error:
            self.stage.notes.warn(f"at some time {error}, so a {subject} is not animated")
            return []
        for name in PROPERTIES[subject] if states else ():
            values = [state.get(name) for state in states]
            if None not in values and len(set(values)) > 1:
                self._tracks += self._tracks_of(subject, target, name, codes, values, "linear")
        return states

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
        xformable = UsdGeom.Xformable(prim)
        if xformable and xformable.GetResetXformStack():
            node = 0
            offset = np.eye(4)
        visibility = prim.GetAttribute("visibility")
        if visibility and (codes := self.stage.codes(visibility.GetTimeSamples())):
            node = self.node(node, np.eye(4))
            is_shown = [visibility.Get(code) != "invisible" for code in codes]
            self._show(node, codes, is_shown, visibility.Get(self.stage.time) == "invisible")
        if not xformable:
            return Anchor(node, offset)
        local = self.stage.local_transform(xformable)
        # USD interpolates each operation by itself, such as an angle from 0 to 360 degrees.
        if not (codes := self.stage.codes(xformable.GetTimeSamples(), in_every_frame=True)):
            return Anchor(node, offset @ local)
        node = self.node(self.node(node, offset), local)
        self.move(node, codes, matrices([xformable.GetLocalTransformation(code) for code in codes]))
        return Anchor(node, np.eye(4))


def _finite(frame: InstanceFrame) -> InstanceFrame:
    if np.isfinite(frame.transforms).all():
        return frame
    is_finite = np.isfinite(frame.transforms).all(axis=(1, 2))
    return InstanceFrame(frame.indices[is_finite], frame.transforms[is_finite])
