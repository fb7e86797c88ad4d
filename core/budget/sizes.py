"""The bytes that a render will take on the device, from the layouts of its records.

Each figure is a close upper bound. A new table needs a term here, and the tests notice if it has none.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from core.bvh.build.binary_tree import BinaryNode
from core.bvh.ellipsoid import Ellipsoid
from core.bvh.geometry import Primitive
from core.bvh.instance import Instance
from core.device.language import f64, ivec3, u32, u64, vec2, vec3
from core.device.layout import size_of
from core.film import denoiser, scratch
from core.film.gbuffer import GBufferPixel
from core.film.pixel import Caught, Pixel
from core.integrator.caustics.gather_photons import Gather
from core.integrator.caustics.photon_map import SLOTS_PER_PHOTON, Photon, max_photons
from core.integrator.caustics.photon_state import PhotonState
from core.integrator.state.buffers import BYTES_PER_PATH
from core.integrator.state.wave import ActivePixel
from core.scene import Environment, EnvironmentMap, Light, Medium, Mesh, SceneObject, Sky, Studio, sky, studio
from core.scene.casters import casts_caustics
from core.scene.deformation import Deformer
from core.scene.environment import CONSTANT_MAP_SHAPE
from core.scene.shapes import indices_by_material
from core.scene.storage import BAKED, Storage
from core.settings import RenderSettings
from core.shading.casters import Caster
from core.shading.lights.bvh import LightBvhNode
from core.shading.lights.environment import Texel
from core.shading.lights.local import Emitter
from core.shading.material import Parameters
from core.shading.media import medium as device
from core.shading.media.grid import CELLS
from core.shading.sampling.alias import AliasSlot
from core.shading.shapes import Attribute, Corners, ObjectAttributes
from core.shading.texture import TextureMap
from core.upload.analytic_lights import AnalyticBounds, record_type
from core.upload.animated import mesh_key, tangent_key
from core.upload.attributes import blocks_of
from core.upload.baking import Piece
from core.upload.cdf import guide_bits
from core.upload.light_bvh import LightBounds

MB = 2**20


SMALL_TABLES = MB  # Counters, look-up tables and all else that no scene makes larger.
TEXEL = size_of(u32)
PIXEL = size_of(Pixel, u32)
PATH = BYTES_PER_PATH
LISTED_LEAF = size_of(int)
PHOTON = size_of(PhotonState)  # In flight, beside its path.
MAPPED_PHOTON = SLOTS_PER_PHOTON * size_of(Photon, int, u64, u64)
MAX_LOGGED_PATHS = 2**16  # Of a round of the photons' pilot.
MIN_WAVE = 2**12  # A device without room for this many paths is out of memory.


def film_bytes(settings: RenderSettings) -> int:
    """Count the film, and the images beside it that the settings call for."""
    adaptive = size_of(ActivePixel, float) * settings.is_adaptive
    aovs = size_of(GBufferPixel) * settings.aovs
    denoising = denoiser.PIXEL_BYTES * settings.denoise
    transparency = size_of(float) * settings.has_alpha
    images = math.prod(settings.resolution) * (PIXEL + transparency + denoising + adaptive + aovs)
    return images + denoiser_bytes(settings)


def catcher_bytes(settings: RenderSettings) -> int:
    """Count what shadow catchers add to the film. The alpha may be denoised at any time."""
    return math.prod(settings.resolution) * (size_of(Caught) + denoiser.CATCHER_PIXEL_BYTES)


def denoiser_bytes(settings: RenderSettings) -> int:
    """Count what the denoiser's library allocates itself, which it does only once it has a job."""
    return scratch.library_bytes(settings.resolution) if settings.denoise else 0


def object_bytes(objects: Sequence[SceneObject], storage: Storage) -> int:
    """Count shapes and materials, without the textures' images."""
    materials = {placed.material for placed in objects}
    blocks = {block for placed in objects for block in blocks_of(placed)}
    return (
        len(objects) * size_of(ObjectAttributes, u32)
        + storage.triangles * size_of(Primitive, Corners)
        + len(storage.spheres) * size_of(Primitive, Ellipsoid)
        + sum(len(mesh.triangles) for mesh, _, _ in blocks) * size_of(Attribute)
        + len(materials) * size_of(Parameters)
        + sum(len(material.textures) for material in materials) * size_of(TextureMap)
    )


def caster_bytes(objects: Sequence[SceneObject]) -> int:
    """Count the curve over the objects that cast caustics."""
    shapes = [objects[index].shape for index in indices_by_material(objects, casts_caustics)]
    faces = sum(len(shape.triangles) + 1 for shape in set(shapes) if isinstance(shape, Mesh))
    return len(shapes) * size_of(Caster, f64) + faces * size_of(int, f64)


def photon_bytes(settings: RenderSettings) -> int:
    """Count the largest photon map that the image may need, and the least room to trace it in."""
    photons = max_photons(math.prod(settings.resolution))
    return photons * MAPPED_PHOTON + MIN_WAVE * PHOTON + gather_log_bytes(settings)


def gather_log_bytes(settings: RenderSettings) -> int:
    """Count the log that photon emission learns from. A tiny image's is one of the small tables."""
    return min(math.prod(settings.resolution), MAX_LOGGED_PATHS) * size_of(Gather)


def media_bytes(objects: Sequence[SceneObject], everywhere: Medium | None) -> int:
    """Count media and their grids. An object that holds a medium may need a material of its own."""
    media = [medium for medium in (everywhere, *(placed.material.filling for placed in objects)) if medium]
    grids = {medium.grid for medium in media if medium.grid}
    rows = len(media) + len({id(placed.material) for placed in objects}) if media else 0
    tables = rows * size_of(device.Medium) + len(media) * size_of(Parameters)
    return tables + sum(grid.values.size + CELLS**3 for grid in grids) * size_of(float)


def movable_bytes(instances: int, emitters: int) -> int:
    return instances * size_of(Instance) + emitters * size_of(Emitter, AliasSlot, LightBvhNode, int, int)


def baking_bytes(meshes: Sequence[Mesh]) -> int:
    """Count what baking holds beside the triangles that it makes."""
    vertices = sum(len(m.positions) for m in set(meshes))
    faces = sum(len(m.triangles) for m in meshes)
    return vertices * size_of(vec3, vec3, vec2) + faces * size_of(ivec3) + len(meshes) * size_of(Piece)


def animated_bytes(objects: Sequence[SceneObject], storage: Storage) -> int:
    """Count what the animated objects keep on the device beside their triangles."""
    animated = [index for index, placed in enumerate(objects) if placed.is_animated]
    baked = [objects[index] for index in animated if storage.mesh[index] == BAKED]
    meshes = set(map(mesh_key, baked))
    with_tangents = list(filter(None, map(tangent_key, baked)))
    return (
        int(np.where(storage.mesh[animated] == BAKED, storage.count[animated], 1).sum()) * size_of(int)
        + sum(len(mesh.triangles) for mesh, _ in meshes) * size_of(ivec3)
        + sum(len(mesh.positions) for mesh, _ in meshes) * size_of(vec2)
        + sum(len(mesh.positions) for mesh, is_deformed in meshes if not is_deformed) * size_of(vec3, vec3)
        + sum(map(_deformer_bytes, {placed.pose.deformer for placed in baked if placed.pose}))
        + sum(len(mesh.triangles) for mesh, _, _ in (*with_tangents, *set(with_tangents)))
        * size_of(Attribute)
    )


def _deformer_bytes(deformer: Deformer) -> int:
    targets = deformer.position_targets, deformer.normal_targets, deformer.tangent_targets
    arrays = (
        deformer.positions,
        deformer.normals,
        deformer.is_mirrored,
        *targets,
        *(deformer.influences or ()),
    )
    return sum(array.size for array in arrays if array is not None) * size_of(float)


def deforming_bytes(objects: Iterable[SceneObject]) -> int:
    """Count the deformed vertices, which are held until they are baked."""
    vertices = sum(len(placed.pose.deformer.positions) for placed in objects if placed.pose)
    return vertices * size_of(vec3, vec3, float)


def light_bytes(lights: Sequence[Light]) -> int:
    """An infinite light has a `Source` in place of the bounds, and that is smaller."""
    records = sum(size_of(record_type(light.kind), AnalyticBounds) for light in lights if light.has_record)
    bulbs = sum(light.has_bulb for light in lights)
    return records + bulbs * size_of(ObjectAttributes, u32, Parameters)


def light_build_bytes(emitters: int) -> int:
    """What building the light BVHs holds beside them."""
    return emitters * size_of(BinaryNode, BinaryNode, LightBounds, LightBounds, int)


def environment_bytes(environment: Environment) -> int:
    shape: tuple[int, ...]
    match environment.source:
        case EnvironmentMap(pixels):
            shape = pixels.shape
        case Sky():
            shape = sky.HEIGHT, 2 * sky.HEIGHT
        case Studio():
            shape = studio.HEIGHT, 2 * studio.HEIGHT
        case _:
            shape = CONSTANT_MAP_SHAPE
    height, width = shape[:2]
    cdf_words = (width + (1 << guide_bits(width)) + 4) * height + 2
    return height * width * size_of(Texel) + cdf_words * size_of(int)
