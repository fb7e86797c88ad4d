"""The meshes, materials and domes that time samples replace at each frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property
from typing import Any

from pxr import Usd

from core.errors import SceneError
from core.formats.looks import CHANNELS, Look, Map, Materials, Role
from core.formats.pages import DomePage, MeshPage, PageCache, StoredFile, TexturePage
from core.formats.polygons.surface import Surface
from core.formats.usd import animation_limits, lights
from core.formats.usd.animation_limits import Budget
from core.formats.usd.contents import Contents
from core.formats.usd.domes import dome_at, environment_at, name_and_file
from core.formats.usd.fields import own_samples
from core.formats.usd.materials import Shadings
from core.formats.usd.placements import Geometry, GprimPlacement, TimeSamples
from core.formats.usd.stage import Stage, asset_size, read_asset, samples_of
from core.formats.usd.timeline import Timeline
from core.scene import Material, Texture
from core.scene.animation import EnvironmentAnimation, Flipbook
from core.scene.animation.fields import PROPERTIES
from core.scene.shapes import Shape

# A loop of no more than these is tessellated, or decoded, only once.
CACHED_TRIANGLES = 2**22
CACHED_TEXELS = 2**26


class Flipbooks:
    """It raises `UnplayableError` past a limit. Without `materials`, objects wear another than the file's."""

    def __init__(
        self,
        contents: Contents,
        timeline: Timeline,
        materials: Materials | None,
        crease_angle: float,
        levels: int,
    ) -> None:
        self._contents = contents
        self._stage = contents.stage
        self._timeline = timeline
        self._materials = materials
        self._crease_angle = crease_angle
        self._levels = levels
        self._targets: dict[object, tuple[int, tuple[Flipbook, ...]]] = {}  # Of materials.
        self._images: dict[str, StoredFile] = {}  # By their paths.
        self._image_bytes = Budget(animation_limits.IMAGE_BYTES)
        self._of_material = cache(self._new_of_material)
        self._of_shape = cache(self._new_of_shape)

    def of_object(self, placement: GprimPlacement, number: int) -> tuple[int | None, tuple[Flipbook, ...]]:
        """Give the target of the tracks of one of its looks, and the flipbooks of that part."""
        gprim = placement.source
        target, flipbooks = self._of_material(placement.subsets[number - 1] if number else gprim, gprim)
        if placement.samples:
            flipbooks += self._of_shape(placement.samples, placement.geometry.shape, number)
        return target, flipbooks

    def environment(self) -> EnvironmentAnimation | None:
        stage, domes = self._stage, self._contents.domes
        paths = (path for dome in domes for path in dome.prim.GetPath().GetPrefixes())
        attributes = (a for path in paths for a in stage.usd.GetPrimAtPath(path).GetAuthoredAttributes())
        if not (codes := stage.codes(samples_of(attributes), in_every_frame=True)):
            return None
        rest = environment_at(stage, domes)
        states = [dome_at(stage.at(code), domes) for code in codes]
        images = self._stored(each.name for each in states if each.name and each.name not in stage.panoramas)
        latest = PageCache(stage.path)
        pages = [
            DomePage(latest, dome, images[dome.name], *name_and_file(stage, dome.name))
            if dome.name in images
            else environment_at(stage.at(code), domes)
            for code, dome in zip(codes, states, strict=True)
        ]
        return EnvironmentAnimation(rest, self._timeline.flipbook("environment", codes, pages))

    # Shapes.

    def _new_of_shape(self, samples: TimeSamples, rest: Surface | Shape, part: int) -> tuple[Flipbook, ...]:
        """Give one, unless the shape stays the same."""
        if all(each.shape is rest for each in samples.geometries if each):
            return ()
        pages = [each and self._shape_page(each, part) for each in samples.geometries]
        return (self._timeline.flipbook("shape", samples.codes, pages),)

    def _shape_page(self, geometry: Geometry, part: int) -> MeshPage | Shape:
        if not isinstance(geometry.shape, Surface):
            return geometry.shape
        has_colors = bool(self._materials) and geometry.looks[part].has_vertex_colors
        return MeshPage(
            self._latest_meshes, geometry.shape, self._crease_angle, self._levels, part, has_colors
        )

    @cached_property
    def _latest_meshes(self) -> PageCache:
        """It holds at least two frames of each mesh, between which a shutter may be open."""
        sampled = [each.shapes for each in self._contents.placements if each.samples]
        surfaces = {each for shapes in sampled for each in shapes if isinstance(each, Surface)}
        largest = max(1, *(each.triangle_count(self._levels) for each in surfaces))
        return PageCache(self._stage.path, max(2 * len(sampled), CACHED_TRIANGLES // largest))

    # Materials.

    def _new_of_material(self, prim: Usd.Prim, gprim: Usd.Prim) -> tuple[int | None, tuple[Flipbook, ...]]:
        """Give the target of the tracks of what is bound to a gprim or to its subset, and its flipbooks."""
        if not self._materials:
            return None, ()
        key: object = prim
        if prim.GetTypeName() in lights.SURFACES:
            samples = own_samples(prim) + self._timeline.resizing_codes(self._timeline.anchor(prim).node)
        else:
            shading = self._contents.shadings.of(prim, gprim)
            samples = samples_of(shading.inputs)
            key = shading.look, shading.inputs
        if key not in self._targets:
            target = len(self._targets)
            codes = self._stage.codes(samples, in_every_frame=True)
            self._targets[key] = target, self._key_material(self._materials, target, prim, gprim, codes)
        return self._targets[key]

    def _key_material(
        self, materials: Materials, target: int, prim: Usd.Prim, gprim: Usd.Prim, codes: list[float]
    ) -> tuple[Flipbook, ...]:
        """Key its numbers, and give flipbooks of its images and its modes."""
        first_maps: dict[Role, Map] = {}
        replaced: list[dict[str, dict[Role, Map]]] = []  # At each code, the maps of the slots that differ.
        textures: dict[tuple[object, ...], Texture] = {}

        def read(stage: Stage) -> Mapping[str, Any]:
            """The first image of each role stands in for the later ones, which are not decoded yet."""
            look = _look(stage, prim, gprim)
            maps = {
                role: replace(first_maps.setdefault(role, each), uv_transform=each.uv_transform)
                for role, each in look.maps.items()
            }
            replaced.append(_differing_slots(look.maps, maps))
            look = replace(look, maps=maps)
            material = materials.of([look])[look]
            state = {field.name: getattr(material, field.name) for field in fields(Material)}
            for slot, texture in material.textures.items():  # A renderer keeps an image that only moves.
                key = slot, id(texture.pixels), texture.wrap_u, texture.wrap_v
                state[slot] = textures.setdefault(key, texture).with_uv_transform(texture.uv_transform)
            return state

        if not (states := self._timeline.key_fields("material", target, codes, read)):
            return ()
        pages = {
            name: [each[name] for each in states] for name in states[0] if name not in PROPERTIES["material"]
        }
        self._put_textures(pages, replaced)
        changing = [name for name, own in pages.items() if len(set(own)) > 1]
        if "blend" in pages["alpha_mode"]:  # The opacity is below 1 between those frames too.
            pages["alpha_mode"] = ["blend" if mode == "opaque" else mode for mode in pages["alpha_mode"]]
        return tuple(self._timeline.flipbook(name, codes, pages[name]) for name in changing)

    def _put_textures(
        self, pages: dict[str, list[Any]], replaced: Sequence[Mapping[str, Mapping[Role, Map]]]
    ) -> None:
        """Changes `pages`: each slot gets a lazy page wherever its maps have been replaced."""
        images = self._stored(m.name for slots in replaced for maps in slots.values() for m in maps.values())
        texels = max((each.pixels[..., 0].size for each in _textures_in(pages)), default=CACHED_TEXELS)
        latest = PageCache(self._stage.path, max(2 * len(CHANNELS), CACHED_TEXELS // texels))
        for number, slots in enumerate(replaced):
            for slot, maps in slots.items():
                stored = tuple((role, replace(each, read=images[each.name])) for role, each in maps.items())
                pages[slot][number] = TexturePage(latest, slot, stored)

    def _stored(self, paths: Iterable[str]) -> dict[str, StoredFile]:
        """Read the bytes of images, unless their sizes are past the limit."""
        wanted = dict.fromkeys(paths)
        new = [path for path in wanted if path not in self._images]
        self._image_bytes.spend(sum(map(asset_size, new)))
        for path in new:
            try:
                self._images[path] = StoredFile(read_asset(path))
            except (SceneError, OSError) as error:
                self._stage.notes.warn(f"{path}: {error}")
                self._images[path] = StoredFile(error=str(error))
        return {path: self._images[path] for path in wanted}


def _textures_in(pages: Mapping[str, list[Any]]) -> list[Texture]:
    return [texture for slot in CHANNELS for texture in pages[slot] if texture]


def _differing_slots(maps: Mapping[Role, Map], others: Mapping[Role, Map]) -> dict[str, dict[Role, Map]]:
    """Give the maps of each of a material's textures, if any of them differs."""
    by_slot = {slot: {role: maps[role] for role in roles if role in maps} for slot, roles in CHANNELS.items()}
    return {slot: own for slot, own in by_slot.items() if any(own[role] != others[role] for role in own)}


def _look(stage: Stage, prim: Usd.Prim, gprim: Usd.Prim) -> Look:
    if prim.GetTypeName() in lights.SURFACES:
        return lights.Lamp(stage, prim, stage.world_transform(prim)).surface()[2]
    return Shadings(stage).of(prim, gprim).look
