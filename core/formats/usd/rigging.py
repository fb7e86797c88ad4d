"""Binding what a stage draws to the rig of its time samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, cast

import numpy as np
from pxr import Usd, UsdGeom

from core.errors import SceneError, located
from core.formats.limits import Limit
from core.formats.looks import Materials
from core.formats.parts import Part
from core.formats.usd import fields, lights
from core.formats.usd.contents import Contents, instance_transforms
from core.formats.usd.deforming import Deformation, Deformations, deformers_of
from core.formats.usd.meshes import Surface
from core.formats.usd.placements import Course, Placed, Placement
from core.formats.usd.resampling import KEYED_TRANSFORMS
from core.formats.usd.stage import Stage, UnplayableError, require_playable, samples_of
from core.formats.usd.timeline import Anchor, Timeline
from core.scene import Light, Mesh, SceneObject
from core.scene.animation import Binding, Flipbook, ModelAnimation, Rig
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Floats
from core.scene.deformation import Deformer
from core.scene.shapes import Shape
from core.scene.transforms import translation

MOVING_INSTANCES = Limit(100_000, "point instances that move")  # Each has tracks of its own.
INSTANCE_ATTRIBUTES = ("positions", "orientations", "orientationsf", "scales")
# Bindings are made before the rig is whole.
UNFINISHED = Rig(parents=np.array([NO_PARENT]), transforms=np.eye(4)[None], clips=())


class Origin(NamedTuple):
    """What a part was made from."""

    placement: Placement
    number: int  # Of its look.
    row: int  # Of its transform.
    shapes: Mapping[Surface | Shape, Mapping[int, Shape]]  # Of each geometry, by their looks.


class Rigging:
    """Binds one reading of a stage. It raises `UnplayableError` for an animation that it cannot play.

    `levels` is the most subdivision that its surfaces have got. Without `materials`, the objects wear another
    than the file's, and their shapes are `uncolored`.
    """

    def __init__(
        self,
        contents: Contents,
        levels: int,
        space: Floats,
        materials: Materials | None,
        uncolored: Callable[[Shape], Shape],
    ) -> None:
        self._contents = contents
        self._levels = levels
        self._space = space
        self._materials = materials
        self._uncolored = uncolored
        self._timeline = Timeline(contents.stage)
        self._deformations = Deformations(self._timeline, contents.skins)
        self._deformed: dict[Usd.Prim, tuple[Deformation, dict[int, Deformer]] | None] = {}
        self._targets: dict[object, tuple[int, tuple[Flipbook, ...]]] = {}  # Of materials.
        self._shapes: dict[tuple[Course, int], tuple[Flipbook, ...]] = {}
        self._course_nodes: dict[tuple[Course, int], int] = {}
        self._moving_count = 0
        self._top = cache(self._new_top)
        self._instance_nodes = cache(self._new_instance_nodes)
        self._material = cache(self._new_material)

    def animation(
        self,
        drawn: Sequence[tuple[Part, SceneObject]],
        dormant: Sequence[tuple[Part, SceneObject]],
        brightness: float,
    ) -> ModelAnimation | None:
        """`dormant` are the objects that are hidden or scaled to nothing at rest."""
        contents, timeline = self._contents, self._timeline
        objects = [self._of_object(*pair) for pair in (*drawn, *dormant)]
        anchors = [self._lamp_anchor(lamp) for lamp in contents.lamps]
        lamps = [Binding(UNFINISHED, *anchor, target=number) for number, anchor in enumerate(anchors)]
        first_lights = self._key_lights(anchors, brightness)
        cameras = [self._of_camera(number, view) for number, view in enumerate(contents.views)]
        environment = fields.environment_animation(timeline, contents.domes)
        rig = timeline.rig(self._space)
        if rig is None:
            return None
        objects, lamps, cameras = ([replace(b, rig=rig) for b in own] for own in (objects, lamps, cameras))

        # A part that shows only later is in the space of its node.
        woken: list[tuple[SceneObject | Light, Binding]] = [
            (replace(each, transform=part.transform) if binding.skin else each, binding)
            for (part, each), binding in zip(dormant, objects[len(drawn) :], strict=True)
        ]
        woken += [(light, lamps[number]) for number, light in first_lights.items()]
        return ModelAnimation(
            rig=rig,
            objects=objects[: len(drawn)],
            lights=[binding for number, binding in enumerate(lamps) if number not in first_lights],
            cameras=cameras,
            dormant=woken,
            environment=environment,
        )

    def _of_object(self, part: Part, each: SceneObject) -> Binding:
        origin = cast(Origin, part.origin)
        placement = origin.placement
        node, offset = self._timeline.anchor(placement.prim)
        offset = offset @ placement.offsets[origin.row]
        target, flipbooks = self._material(placement.shaded[origin.number], placement.shaded[0])
        if course := placement.course:
            node = self._course_node(placement.prim, course, origin.row, placement.offsets[origin.row])
            offset = np.eye(4)
            flipbooks += self._shape_flipbooks(origin, course)
        elif placement.instances and (nodes := self._instance_nodes(placement.prim)):
            numbers, within = placement.instances
            node, offset = nodes[numbers[origin.row]], within[origin.row]
        binding = Binding(UNFINISHED, node, offset, target, each.material.name, flipbooks=flipbooks)

        if course or placement.instances or not (deformed := self._deformed_mesh(origin)):
            return binding
        deformation, deformers = deformed
        deformer = deformers[origin.number]
        return replace(
            binding,
            node=deformation.node,
            offset=None if deformation.skin else offset,
            deformer=deformer,
            skin=deformation.skin,
            weights=np.zeros(deformer.target_count),
        )

    def _deformed_mesh(self, origin: Origin) -> tuple[Deformation, dict[int, Deformer]] | None:
        placement, notes = origin.placement, self._contents.stage.notes
        prim, surface = placement.prim, placement.geometry
        if isinstance(surface, Surface) and prim not in self._deformed:
            self._deformed[prim] = None
            try:
                with located(prim.GetPath()):
                    if deformation := self._deformations.of(prim, placement.transforms[0]):
                        meshes = cast(dict[int, Mesh], origin.shapes[surface])
                        self._deformed[prim] = (
                            deformation,
                            deformers_of(deformation, surface, meshes, self._levels, notes),
                        )
            except SceneError as error:
                notes.warn(f"{error}, so it is not deformed")
        return self._deformed.get(prim)

    def _shape_flipbooks(self, origin: Origin, course: Course) -> tuple[Flipbook, ...]:
        """Give one, unless the shape stays the same."""
        key = course, origin.number
        if key not in self._shapes:
            pages = [each and origin.shapes[each].get(origin.number) for each in course.geometries]
            if not self._materials:
                pages = [page and self._uncolored(page) for page in pages]
            changes = len(origin.placement.geometries) > 1
            self._shapes[key] = (self._timeline.flipbook("shape", course.codes, pages),) if changes else ()
        return self._shapes[key]

    def _course_node(self, prim: Usd.Prim, course: Course, row: int, rest: Floats) -> int:
        if (course, row) not in self._course_nodes:
            node = self._instance_node(prim, rest, course.codes, course.offsets[:, row])
            self._timeline.show(node, course.codes, course.is_shown[:, row], not course.is_shown[0, row])
            self._course_nodes[course, row] = node
        return self._course_nodes[course, row]

    def _new_instance_nodes(self, prim: Usd.Prim) -> list[int]:
        """Give a node to each instance of a point instancer, if they move."""
        stage = self._contents.stage
        if not (codes := stage.codes(samples_of(map(prim.GetAttribute, INSTANCE_ATTRIBUTES)))):
            return []
        instancer = UsdGeom.PointInstancer(prim)
        rest = instance_transforms(instancer, stage.time)
        require_playable(KEYED_TRANSFORMS, len(codes) * len(rest))
        states = [instance_transforms(instancer, Usd.TimeCode(code)) for code in codes]
        if any(len(state) != len(rest) for state in states):
            raise UnplayableError(f"{prim.GetPath()}: at some time its arrays do not fit its protoIndices")
        courses = zip(rest, np.swapaxes(states, 0, 1), strict=True)
        return [self._instance_node(prim, at_rest, codes, transforms) for at_rest, transforms in courses]

    def _instance_node(self, prim: Usd.Prim, rest: Floats, codes: Sequence[float], transforms: Floats) -> int:
        node = self._timeline.node(self._top(prim), rest)
        if (transforms != rest).any():
            self._moving_count += 1
            require_playable(MOVING_INSTANCES, self._moving_count)
            self._timeline.move(node, codes, transforms)
        return node

    def _new_top(self, prim: Usd.Prim) -> int:
        return self._timeline.node_at(self._timeline.anchor(prim))

    def _new_material(self, prim: Usd.Prim, gprim: Usd.Prim) -> tuple[int | None, tuple[Flipbook, ...]]:
        """Give the target of the tracks of what is bound to a gprim or to its subset, and its flipbooks."""
        if not self._materials:
            return None, ()
        key: object = prim
        if prim.GetTypeName() in lights.SURFACES:
            samples = fields.own_samples(prim)
            samples += self._timeline.resizing_codes(self._timeline.anchor(prim).node)
        else:
            shading = self._contents.shadings.of(prim, gprim)
            samples = samples_of(shading.inputs)
            key = shading.look, shading.inputs
        if key not in self._targets:
            target = len(self._targets)
            codes = self._contents.stage.codes(samples, in_every_frame=True)
            flipbooks = fields.material_flipbooks(
                self._timeline, self._materials, target, (prim, gprim), codes
            )
            self._targets[key] = target, flipbooks
        return self._targets[key]

    def _lamp_anchor(self, lamp: Placed) -> Anchor:
        """Give a node that has the lamp at its origin. Its keys, if any, are the lamp's own."""
        timeline = self._timeline
        if lamp.instancer and lamp.course:
            anchor = Anchor(self._course_node(lamp.instancer, lamp.course, 0, lamp.offset), np.eye(4))
        elif lamp.instancer and (nodes := self._instance_nodes(lamp.instancer)):
            anchor = Anchor(nodes[lamp.instance], lamp.within)
        elif lamp.instancer:
            anchor = Anchor(self._top(lamp.instancer), lamp.offset)
        else:
            anchor = timeline.anchor(lamp.prim)
            # Blender writes a lamp as a transform with just that one child.
            is_alone = len(lamp.prim.GetParent().GetChildren()) == 1
            has_keys = UsdGeom.Xformable(lamp.prim).TransformMightBeTimeVarying()
            if (is_alone or has_keys) and not anchor.offset[:3, 3].any():
                return anchor
        return Anchor(timeline.node(anchor.node, translation(anchor.offset[:3, 3])), _linear(anchor.offset))

    def _key_lights(self, anchors: Sequence[Anchor], brightness: float) -> dict[int, Light]:
        """Give those that are hidden at rest, by their numbers, in their own spaces."""
        timeline = self._timeline
        rig = timeline.rig(self._space)

        @cache
        def transforms_at(code: float) -> Floats:
            assert rig
            return rig.at(rig.clips[0], timeline.seconds(code)).transforms[[each.node for each in anchors]]

        def read(number: int, is_resized: bool, stage: Stage) -> Light:
            lamp = self._contents.lamps[number]
            transform = lamp.transform
            if is_resized:
                transform = transforms_at(stage.time.GetValue())[number] @ anchors[number].offset
            return fields.light_at(stage, lamp, transform, self._space, brightness)

        hidden = {}
        for number, lamp in enumerate(self._contents.lamps):
            resizing = timeline.resizing_codes(anchors[number].node)
            codes = timeline.stage.codes(fields.own_samples(lamp.prim) + resizing, in_every_frame=True)
            reader = partial(read, number, bool(rig and resizing))
            fields.key_light(timeline, number, codes, reader)
            if lamp.is_hidden:
                hidden[number] = reader(timeline.stage.at(codes[0]) if codes else timeline.stage)
        return hidden

    def _of_camera(self, number: int, view: Placed) -> Binding:
        fields.key_camera(self._timeline, number, view)
        return Binding(UNFINISHED, self._top(view.prim), target=number, name=view.prim.GetName())


def _linear(transform: Floats) -> Floats:
    return np.asarray(translation(-transform[:3, 3]) @ transform)
