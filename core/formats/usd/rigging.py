"""Binding what a stage draws to the rig of its time samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from pxr import Usd, UsdGeom, UsdShade

from core.errors import SceneError, located
from core.formats.parts import Part
from core.formats.usd.cameras import read_camera
from core.formats.usd.contents import Contents, Placed, Placement, instance_transforms
from core.formats.usd.deforming import Deformation, Deformations, deformers_of
from core.formats.usd.lights import Lamp, placed
from core.formats.usd.materials import Shadings
from core.formats.usd.meshes import Surface, find_primvar
from core.formats.usd.stage import Stage
from core.formats.usd.timeline import Timeline, samples_of
from core.scene import Light, Material, Mesh, SceneObject
from core.scene.animation import Binding, ModelAnimation, Rig, Track
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Floats
from core.scene.deformation import Deformer
from core.scene.shapes import Shape
from core.scene.transforms import is_invertible

MAX_MOVING_INSTANCES = 20_000  # Of one point instancer. Each has tracks of its own.
INSTANCE_ATTRIBUTES = ("positions", "orientations", "orientationsf", "scales")
# Bindings are made before the rig is whole.
UNFINISHED = Rig(parents=np.array([NO_PARENT]), transforms=np.eye(4)[None], clips=())


class Origin(NamedTuple):
    """What a part was made from."""

    placement: Placement
    number: int  # Of its look.
    row: int  # Of its transform.
    shapes: Mapping[int, Shape]  # Of all the placement's looks.


class Rigging:
    """Binds one reading of a stage. `levels` is the most subdivision that its surfaces have got."""

    def __init__(self, contents: Contents, levels: int, space: Floats) -> None:
        self._contents = contents
        self._levels = levels
        self._space = space
        self._timeline = Timeline(contents.stage)
        self._deformations = Deformations(self._timeline, contents.skins)
        self._deformed: dict[Usd.Prim, tuple[Deformation, dict[int, Deformer]] | None] = {}
        self._instances: dict[Usd.Prim, list[int] | None] = {}
        self._materials: dict[object, int] = {}
        self._tracks: list[Track] = []

    def animation(
        self,
        drawn: Sequence[tuple[Part, SceneObject]],
        dormant: Sequence[tuple[Part, SceneObject]],
        has_own_materials: bool,
        brightness: float,
    ) -> ModelAnimation | None:
        """`dormant` are the objects that are hidden or scaled to nothing at rest."""
        contents = self._contents
        objects = [self._of_object(*pair, has_own_materials) for pair in (*drawn, *dormant)]
        lamps = [self._of_light(number, lamp, brightness) for number, lamp in enumerate(contents.lamps)]
        cameras = [self._of_camera(number, view) for number, view in enumerate(contents.views)]
        rig = self._timeline.rig(self._space, self._tracks)
        if rig is None:
            return None
        objects, lamps, cameras = ([replace(b, rig=rig) for b in own] for own in (objects, lamps, cameras))

        # A part that shows only later is in the space of its node.
        woken: list[tuple[SceneObject | Light, Binding]] = [
            (replace(each, transform=part.transform) if binding.skin else each, binding)
            for (part, each), binding in zip(dormant, objects[len(drawn) :], strict=True)
        ]
        for lamp, binding in zip(contents.lamps, lamps, strict=True):
            if lamp.is_hidden and is_invertible(at_rest := self._space @ rig.rest.transforms[binding.node]):
                light = self._light(lamp, brightness, contents.stage)
                woken.append((light.transformed(np.linalg.inv(at_rest)), binding))
        lights = [binding for lamp, binding in zip(contents.lamps, lamps, strict=True) if not lamp.is_hidden]
        return ModelAnimation(
            rig=rig, objects=objects[: len(drawn)], lights=lights, cameras=cameras, dormant=woken
        )

    def _of_object(self, part: Part, each: SceneObject, has_own_material: bool) -> Binding:
        origin = cast(Origin, part.origin)
        placement = origin.placement
        node, offset = self._timeline.anchor(placement.prim)
        offset = offset @ placement.offsets[origin.row]
        if placement.instances and (nodes := self._instance_nodes(placement.prim)):
            numbers, within = placement.instances
            node, offset = nodes[numbers[origin.row]], within[origin.row]
        target = self._material(placement.shaded, origin.number) if has_own_material else None
        binding = Binding(UNFINISHED, node, offset, target, each.material.name)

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
        )

    def _deformed_mesh(self, origin: Origin) -> tuple[Deformation, dict[int, Deformer]] | None:
        placement, notes = origin.placement, self._contents.stage.notes
        prim, surface = placement.prim, placement.geometry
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

    def _instance_nodes(self, prim: Usd.Prim) -> list[int] | None:
        """Give a node to each instance of a point instancer, if they move."""
        timeline = self._timeline
        if prim not in self._instances:
            self._instances[prim] = None
            if codes := timeline.codes(samples_of(map(prim.GetAttribute, INSTANCE_ATTRIBUTES))):
                instancer = UsdGeom.PointInstancer(prim)
                rest = instance_transforms(instancer, timeline.stage.time)
                is_few = len(rest) <= MAX_MOVING_INSTANCES
                states = [instance_transforms(instancer, Usd.TimeCode(code)) for code in codes if is_few]
                if is_few and all(len(state) == len(rest) for state in states):
                    top = timeline.node_at(timeline.anchor(prim))
                    self._instances[prim] = nodes = [timeline.node(top, transform) for transform in rest]
                    for node, transforms in zip(nodes, np.swapaxes(states, 0, 1), strict=True):
                        timeline.move(node, codes, transforms)
                else:
                    many = f"over {MAX_MOVING_INSTANCES:,} point instances"
                    timeline.stage.notes.ignore(f"the motion of {many}, or of a changing number")
        return self._instances[prim]

    def _material(self, shaded: Sequence[Usd.Prim], number: int) -> int | None:
        """Give the target of the tracks of what is bound to a gprim or to one of its subsets."""
        if not shaded:
            return None
        prim, gprim = shaded[number], shaded[0]
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(UsdShade.Tokens.preview)
        color = find_primvar(gprim, "displayColor")
        samples = samples_of([color.GetAttr()] if color else [])
        key = material.GetPath(), bool(samples) and gprim.GetPath()
        if key not in self._materials:
            self._materials[key] = target = len(self._materials)
            network = Usd.PrimRange(material.GetPrim(), Usd.TraverseInstanceProxies()) if material else ()
            samples += samples_of(each for shader in network for each in shader.GetAuthoredAttributes())

            def read(stage: Stage) -> Mapping[str, Any]:
                return {**vars(Material()), **Shadings(stage).of(prim, gprim).look.fields}

            self._tracks += self._timeline.field_tracks(
                "material", target, self._timeline.codes(samples), read
            )
        return self._materials[key]

    def _of_light(self, number: int, lamp: Placed, brightness: float) -> Binding:
        read = partial(self._light, lamp, brightness)
        self._tracks += self._timeline.field_tracks(
            "light", number, self._codes(lamp), lambda at: vars(read(at))
        )
        prim, instance = lamp.instance or (lamp.prim, 0)
        nodes = lamp.instance and self._instance_nodes(prim)
        node = nodes[instance] if nodes else self._timeline.anchor(prim).node
        return Binding(UNFINISHED, node, target=number)

    def _light(self, lamp: Placed, brightness: float, stage: Stage) -> Light:
        return placed(Lamp(stage, lamp.prim, lamp.transform).light(), self._space, brightness)

    def _of_camera(self, number: int, view: Placed) -> Binding:
        def read(stage: Stage) -> Mapping[str, Any]:
            return vars(read_camera(stage, view.prim, view.transform))

        self._tracks += self._timeline.field_tracks("camera", number, self._codes(view), read)
        node = self._timeline.node_at(self._timeline.anchor(view.prim))
        return Binding(UNFINISHED, node, target=number, name=view.prim.GetName())

    def _codes(self, each: Placed) -> list[float]:
        attributes = (a for a in each.prim.GetAuthoredAttributes() if not a.GetName().startswith("xformOp"))
        return self._timeline.codes(samples_of(attributes), in_every_frame=True)
