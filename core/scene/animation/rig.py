"""A model's own tree of nodes, which its clips move, and what binds the model's parts to those nodes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.errors import SceneError
from core.scene.animation.clip import Clip
from core.scene.animation.flipbook import EnvironmentAnimation, Flipbook
from core.scene.animation.keys import Keys
from core.scene.arrays import Floats, Integers
from core.scene.deformation import Deformer
from core.scene.lights import Light
from core.scene.shapes import SceneObject
from core.scene.transforms import compose, decompose, euler_rotation, quaternion_rotation

NO_PARENT = -1
MOVES = ("translation", "rotation", "angles", "scale", "matrix")
Flags = NDArray[np.bool_]
ValuesByTarget = dict[tuple[str, int], dict[str, Floats]]  # By a subject and a target, and then by property.


class RigState(NamedTuple):
    """A rig at one time. The arrays have an element for each node."""

    transforms: Floats  # To the file's own space.
    is_hidden: Flags  # By itself, or by a node above it.
    values: ValuesByTarget  # Morph weights, and the fields of materials, lights and cameras.


@dataclass(frozen=True, eq=False, kw_only=True)
class Rig:
    """The arrays have an element for each node, and describe it while no clip plays."""

    parents: Integers  # Or `NO_PARENT`.
    transforms: Floats  # To its parent's space.
    clips: tuple[Clip, ...]
    is_hidden: Flags | None = None
    # The translations, rotation matrices and scales that `transforms` are made of, if the file states them.
    components: tuple[Floats, Floats, Floats] | None = None
    space: Floats = field(default_factory=lambda: np.eye(4))  # From the file's own space to the model's.

    @cached_property
    def rest(self) -> RigState:
        return self._state(self.transforms.copy(), self._is_hidden.copy(), {})

    def at(self, clip: Clip, own_time: float) -> RigState:
        translations, rotations, scales = (array.copy() for array in self._components)
        transforms, is_hidden = self.transforms.copy(), self._is_hidden.copy()
        is_composed = np.zeros(len(transforms), bool)
        values: ValuesByTarget = defaultdict(dict)
        for subject, name, targets, sampled in clip.sample(own_time):
            if subject != "node" or name == "weights":
                gather_values(values, subject, name, targets, sampled)
            elif name == "visible":
                is_hidden[targets] = sampled < 0.5
            elif name == "matrix":
                transforms[targets, :3] = sampled[:, :3]
            else:
                is_composed[targets] = True
                if name in ("rotation", "angles"):
                    rotations[targets] = rotation_matrices(name, sampled)
                else:
                    (translations if name == "translation" else scales)[targets] = sampled
        for instances in clip.instances:
            shown, matrices = instances.at(own_time)
            is_hidden[instances.nodes] = True
            is_hidden[shown] = False
            transforms[shown] = matrices
        transforms[is_composed] = compose(
            translations[is_composed], rotations[is_composed], scales[is_composed]
        )
        return self._state(transforms, is_hidden, dict(values))

    def moved_by(self, clip: Clip, *properties: str) -> Flags:
        """Tell for each node whether the clip has keys for one of these properties, on it or above it."""
        is_keyed = np.zeros(len(self.parents), bool)
        is_keyed[clip.targets("node", properties)] = True
        for instances in clip.instances:
            if "matrix" in properties:
                is_keyed[instances.moving_nodes] = True
            if "visible" in properties:
                is_keyed[instances.blinking_nodes] = True
        return self._inherited(is_keyed)

    def _state(self, transforms: Floats, is_hidden: Flags, values: ValuesByTarget) -> RigState:
        """Changes `transforms` from the parents' spaces to the file's."""
        for nodes, parents in self._levels:
            transforms[nodes] = transforms[parents] @ transforms[nodes]
        return RigState(transforms, self._inherited(is_hidden), values)

    def _inherited(self, flags: Flags) -> Flags:
        """Changes the flags, so that each also holds for all nodes below it."""
        for nodes, parents in self._levels if flags.any() else ():
            flags[nodes] |= flags[parents]
        return flags

    @cached_property
    def _levels(self) -> list[tuple[Integers, Integers]]:
        """The nodes at each depth below the top, and their parents."""
        children = defaultdict(list)
        for node, parent in enumerate(self.parents.tolist()):
            children[parent].append(node)
        levels = [children[NO_PARENT]]
        while below := [child for node in levels[-1] for child in children[node]]:
            levels.append(below)
        if sum(map(len, levels)) < len(self.parents):
            raise SceneError("the nodes of a rig must form a tree")
        return [(np.array(nodes), self.parents[nodes]) for nodes in levels[1:]]

    @cached_property
    def _components(self) -> tuple[Floats, Floats, Floats]:
        return self.components or decompose(self.transforms)

    @property
    def _is_hidden(self) -> Flags:
        return np.zeros(len(self.parents), bool) if self.is_hidden is None else self.is_hidden


@dataclass(frozen=True, eq=False)
class Skin:
    joints: Integers  # Nodes of the rig.
    inverse_binds: Floats  # For each joint, from the space of a deformer's positions to the joint's.
    to_object: Floats = field(default_factory=lambda: np.eye(4))  # From the file's own space.


@dataclass(frozen=True, eq=False)
class Binding:
    """What an object, a light or a camera of a model follows."""

    rig: Rig
    node: int  # It hides with that node, and has its morph weights.
    # From an object's space to the node's. With None the node does not move it, as glTF has it for a skin.
    offset: Floats | None = field(default_factory=lambda: np.eye(4))
    target: int | None = None  # What the tracks of its material, its light or its camera name.
    name: str = ""  # Of that material or camera. One that the user has put in its place has no tracks.
    deformer: Deformer | None = None
    skin: Skin | None = None
    weights: Floats = field(default_factory=lambda: np.zeros(0))  # Of the morph targets, without keys.
    is_replaced: bool = False  # Whether a dormant part takes its place while a clip plays.
    # Of a vertex cache, whose morph targets show one after another: the number of the one that does.
    vertex_cache: Keys | None = None
    flipbooks: tuple[Flipbook, ...] = ()  # Of an object's shape, and of the fields of its material.


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelAnimation:
    """A model's rig, with a binding or None for each of its objects and lights, in their order."""

    rig: Rig
    objects: Sequence[Binding | None] = ()
    lights: Sequence[Binding | None] = ()
    cameras: Sequence[Binding] = ()
    # The parts that only a clip shows, since they are hidden or scaled to nothing at rest. Each is in the
    # space of its node.
    dormant: Sequence[tuple[SceneObject | Light, Binding]] = ()
    environment: EnvironmentAnimation | None = None
    refusal: str = ""  # Why it cannot be played, if so. The model can still be seen at rest.


class RiggedParts(list[SceneObject | Light]):
    """What a generator gives in the place of a plain list of parts, if they are animated."""

    def __init__(self, parts: Iterable[SceneObject | Light], animation: ModelAnimation) -> None:
        super().__init__(parts)
        self.animation = animation


def rotation_matrices(name: str, values: Floats) -> Floats:
    """Give the matrices for a stack of values of `rotation` or of `angles`."""
    return quaternion_rotation(values) if name == "rotation" else np.array(list(map(euler_rotation, values)))


def gather_values(
    values: ValuesByTarget, subject: str, name: str, targets: list[int], sampled: Floats
) -> None:
    """Changes `values`: adds a batch of them. Fields and morph weights multiply those that are there."""
    for target, value in zip(targets, sampled, strict=True):
        own = values.setdefault((subject, target), {})
        own[name] = own[name] * value if name in own and (subject != "node" or name == "weights") else value
