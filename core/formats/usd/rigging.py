"""Binding what a stage draws to the rig of its time samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, cast

import numpy as np
from pxr import Usd, UsdGeom

from core.errors import SceneError, located
from core.formats.parts import Part
from core.formats.polygons.surface import Surface
from core.formats.usd import animation_limits, fields
from core.formats.usd.animation_limits import Budget, UnplayableError
from core.formats.usd.contents import Contents, instance_transforms
from core.formats.usd.deforming import Deformation, Deformations, deformers_of
from core.formats.usd.flipbooks import Flipbooks
from core.formats.usd.placements import GprimPlacement, Placement, PrimInstance, TimeSamples
from core.formats.usd.stage import Stage
from core.formats.usd.timeline import Anchor, Timeline
from core.formats.usd.variability import instance_codes
from core.scene import Light, Mesh, SceneObject
from core.scene.animation import Binding, InstanceFrame, InstanceKeys, ModelAnimation, Rig
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Floats
from core.scene.deformation import Deformer
from core.scene.shapes import Shape
from core.scene.transforms import translation

# Bindings are made before the rig is whole.
UNFINISHED = Rig(parents=np.array([NO_PARENT]), transforms=np.eye(4)[None], clips=())


class Origin(NamedTuple):
    """What a part was made from."""

    placement: GprimPlacement
    number: int  # Of its look.
    row: int  # Of its transform.
    shapes: Mapping[int, Shape]  # Of all the placement's looks, at rest.


class Rigging:
    """Binds the contents of a stage. It raises `UnplayableError` for an animation that it cannot play.

    `levels` is the most subdivision that its surfaces have got.
    """

    def __init__(
        self, contents: Contents, timeline: Timeline, flipbooks: Flipbooks, levels: int, space: Floats
    ) -> None:
        self._contents = contents
        self._timeline = timeline
        self._flipbooks = flipbooks
        self._levels = levels
        self._space = space
        self._deformations = Deformations(timeline, contents.skins)
        self._deformed: dict[Usd.Prim, tuple[Deformation, dict[int, Deformer]] | None] = {}
        self._instance_count = Budget(animation_limits.INSTANCES)
        self._transform_count = Budget(animation_limits.TRANSFORMS)
        self._top = cache(self._new_top)
        self._instance_keys = cache(self._new_instance_keys)
        self._note_resizing = cache(timeline.note_resized_instances)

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
        environment = self._flipbooks.environment()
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
        node, offset = self._anchor(placement, origin.row)
        target, flipbooks = self._flipbooks.of_object(placement, origin.number)
        binding = Binding(UNFINISHED, node, offset, target, each.material.name, flipbooks=flipbooks)

        if placement.instances or not (deformed := self._deformed_mesh(origin)):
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
            vertex_cache=deformation.vertex_cache,
        )

    def _deformed_mesh(self, origin: Origin) -> tuple[Deformation, dict[int, Deformer]] | None:
        placement, notes = origin.placement, self._contents.stage.notes
        prim, surface = placement.prim, placement.geometry.shape
        if isinstance(surface, Surface) and prim not in self._deformed:
            self._deformed[prim] = None
            try:
                with located(prim.GetPath()):
                    if deformation := self._deformations.of(prim, placement.transforms[0]):
                        meshes = cast(dict[int, Mesh], origin.shapes)
                        self._deformed[prim] = (
                            deformation,
                            deformers_of(deformation, surface, meshes, self._levels, notes),
                        )
            except SceneError as error:
                notes.warn(f"{error}, so it is not deformed")
        return self._deformed.get(prim)

    def _anchor(self, placement: Placement, row: int) -> Anchor:
        """Give the node that one of its instances follows."""
        if placement.instances and (keys := self._instance_keys(placement.prim, placement.samples)):
            indices, within = placement.instances
            return Anchor(int(keys.nodes[indices[row]]), within[row])
        node, offset = self._timeline.anchor(placement.prim)
        return Anchor(node, offset @ placement.offsets[row])

    def _new_instance_keys(self, prim: Usd.Prim, samples: TimeSamples | None) -> InstanceKeys | None:
        """Give a node to each instance of those samples, or else of a point instancer if they move."""
        if not (samples := samples or self._instancer_samples(prim)):
            return None
        return self._timeline.instances(self._top(prim), samples.rest, samples.codes, samples.frames)

    def _instancer_samples(self, prim: Usd.Prim) -> TimeSamples | None:
        stage = self._contents.stage
        if not (codes := instance_codes(stage, prim)):
            return None
        instancer = UsdGeom.PointInstancer(prim)
        rest = instance_transforms(instancer, stage.time)
        self._instance_count.spend(len(rest))
        self._transform_count.spend(len(codes) * len(rest))
        indices = np.arange(len(rest))
        frames = [
            InstanceFrame(indices, instance_transforms(instancer, Usd.TimeCode(code))) for code in codes
        ]
        if any(len(frame.transforms) != len(rest) for frame in frames):
            raise UnplayableError(f"{prim.GetPath()}: at some time its arrays do not fit its protoIndices")
        return TimeSamples(codes, rest, frames, geometries=())

    def _new_top(self, prim: Usd.Prim) -> int:
        return self._timeline.node_at(self._timeline.anchor(prim))

    def _lamp_anchor(self, lamp: PrimInstance) -> Anchor:
        """Give a node that has the lamp at its origin. Its keys, if any, are the lamp's own."""
        timeline = self._timeline
        if (placement := lamp.placement) and placement.instances:
            anchor = self._anchor(placement, lamp.row)
            if keys := self._instance_keys(placement.prim, placement.samples):
                self._note_resizing(keys)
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

    def _of_camera(self, number: int, view: PrimInstance) -> Binding:
        fields.key_camera(self._timeline, number, view)
        return Binding(UNFINISHED, self._top(view.prim), target=number, name=view.prim.GetName())


def _linear(transform: Floats) -> Floats:
    return np.asarray(translation(-transform[:3, 3]) @ transform)
