"""Shapes in object space, and the objects that place them in world space."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, Integers
from core.scene.checks import (
    as_array,
    check_indices,
    check_shape,
    check_type,
    check_values,
    settle_floats,
    settle_switch,
)
from core.scene.color import from_srgb
from core.scene.deformation import Pose
from core.scene.links import ALL_GROUPS, check_group, check_mask
from core.scene.material import Material
from core.scene.transforms import is_invertible

MAX_VERTICES_TO_BOUND = 2**25


@dataclass(frozen=True, eq=False)
class Mesh:
    """Indexed triangles, counter-clockwise seen from the front. Many objects may share one mesh.

    Each field may be given as an array of any type of number, or as nested lists. Arrays are not copied, so
    they must not be changed afterwards.
    """

    positions: Floats  # Vertices × 3.
    triangles: Integers  # Triangles × 3.
    normals: Floats | None = None  # Vertices × 3; None shades flat.
    uvs: Floats | None = None  # Vertices × 2.
    tangents: Floats | None = None  # Vertices × 4, as in glTF: the bitangent is w · (normal × xyz).
    second_uvs: Floats | None = None  # Vertices × 2.
    colors: Floats | None = None  # Vertices × linear RGBA. They multiply the base colour and the opacity.

    def __post_init__(self) -> None:
        """Check whatever kernels will index, since they do not check bounds."""
        check_values("positions", settle_floats(self, "positions", "positions", None, 3))
        vertex_count = len(self.positions)
        triangles = as_array("triangles", self.triangles)
        check_shape("triangles", triangles, None, 3)
        check_indices(triangles, vertex_count)
        if triangles.dtype == np.uint64:  # Its sum with any signed integer would be a float.
            triangles = triangles.astype(np.int64)
        object.__setattr__(self, "triangles", triangles)
        if self.colors is not None:
            object.__setattr__(self, "colors", _linear_rgba(as_array("colors", self.colors)))
        for name, width in (("normals", 3), ("uvs", 2), ("second_uvs", 2), ("colors", 4)):
            if getattr(self, name) is not None:
                check_values(name, settle_floats(self, name, name, vertex_count, width))
        if self.tangents is not None:  # Their values are free: `corner_tangents` replaces invalid ones.
            settle_floats(self, "tangents", "tangents", vertex_count, 4)

    @cached_property
    def box(self) -> Floats:
        """The least and the greatest corner of its bounding box."""
        by_axis = np.ascontiguousarray(self.positions.T)  # Long rows are far quicker to search.
        return np.array([by_axis.min(axis=1), by_axis.max(axis=1)], float)

    def split(self, vertex_counts: Sequence[int], triangle_counts: Sequence[int]) -> list["Mesh"]:
        """Cut it into meshes of consecutive vertices and triangles, which are views of its arrays.

        Their values were checked with the whole, so this is much faster than making each by itself.
        """
        vertices = np.cumsum([0, *vertex_counts])
        faces = np.cumsum([0, *triangle_counts])
        adds_up = vertices[-1] == len(self.positions) and faces[-1] == len(self.triangles)
        if min(triangle_counts) < 1 or not adds_up:
            raise SceneError("the pieces of a mesh must each have triangles, and add up to the whole")
        triangles = (self.triangles - vertices[:-1].repeat(triangle_counts)[:, None]).astype(np.int32)
        if triangles.min() < 0 or (triangles >= np.repeat(vertex_counts, triangle_counts)[:, None]).any():
            raise SceneError("a triangle uses a vertex of another piece of the mesh")

        pieces = [object.__new__(Mesh) for _ in triangle_counts]
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        for name, whole in (arrays | {"triangles": triangles}).items():
            cuts = (faces if name == "triangles" else vertices).tolist()
            for piece, (start, stop) in zip(pieces, pairwise(cuts), strict=True):
                object.__setattr__(piece, name, None if whole is None else whole[start:stop])
        return pieces


def _linear_rgba(colors: np.ndarray) -> np.ndarray:
    """Colours may lack alpha, and may be sRGB bytes, as a texture's."""
    if colors.ndim != 2:
        return colors
    if colors.dtype == np.uint8:
        colors = colors / np.float32(255)
        colors[:, :3] = from_srgb(colors[:, :3])
    return np.pad(colors, ((0, 0), (0, 1)), constant_values=1) if colors.shape[1] == 3 else colors


@dataclass(frozen=True)
class Sphere:
    """The exact sphere of radius 0.5 around the origin."""

    box = np.array([[-0.5] * 3, [0.5] * 3])


Shape = Mesh | Sphere


def _cube() -> Mesh:
    corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)], np.float32)
    faces = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
    return Mesh(corners, faces[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3))


def _mapped_cube() -> Mesh:
    """Make a cube whose sides each show a whole image upright. On the top and bottom, its right is +X."""
    x, y, z = np.eye(3, dtype=np.float32)
    uvs = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], np.float32)
    rights_and_ups = [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)]
    corners = [
        np.cross(right, up) / 2 + (u - 0.5) * right + (0.5 - v) * up
        for right, up in rights_and_ups
        for u, v in uvs
    ]
    triangles = np.arange(24).reshape(6, 4)[:, (0, 1, 2, 0, 2, 3)].reshape(-1, 3)
    return Mesh(np.array(corners, np.float32), triangles, uvs=np.tile(uvs, (6, 1)))


SPHERE = Sphere()
CUBE = _cube()  # From -0.5 to 0.5. Twelve triangles are exact under any affine transform.
MAPPED_CUBE = _mapped_cube()  # The same shape with UVs, for which its faces cannot share vertices.


CatcherMode = bool | Literal["auto"]


@dataclass(frozen=True, eq=False)
class SceneObject:
    """A shape with a material, somewhere in the world. As in a mesh, an array is not copied."""

    shape: Shape
    material: Material = field(default_factory=Material)
    transform: Floats = field(default_factory=lambda: np.eye(4))  # Affine, from object to world; may mirror.
    name: str = ""
    light_group: int = 0  # Of what it emits.
    light_mask: int = ALL_GROUPS  # The groups that light it.
    # The camera sees only the shadows and the light that others cast on it. With "auto", that holds only
    # before a hidden background or an HDRI.
    shadow_catcher: CatcherMode = False
    pose: Pose | None = None  # It takes the place of the mesh's positions, normals and tangents.
    moves: bool = False  # Whether a clip moves it, so that the renderer had better be ready for that.

    def __post_init__(self) -> None:
        check_type("an object's shape", self.shape, Shape, "a Mesh or a Sphere")
        check_type("an object's material", self.material, Material, "a Material")
        check_group(self.light_group)
        check_mask(self.light_mask)
        if not (isinstance(self.shadow_catcher, str) and self.shadow_catcher == "auto"):
            settle_switch(self, "shadow_catcher", "an object's shadow_catcher, unless it is 'auto',")
        check_values("the transform", settle_floats(self, "transform", "the transform", 4, 4))
        if self.transform[3].tolist() != [0, 0, 0, 1]:
            raise SceneError("the transform must be affine, with a last row of (0, 0, 0, 1)")
        if not is_invertible(self.transform):
            raise SceneError("the transform has a scale of zero, which flattens the object")
        vertex_count = len(self.shape.positions) if isinstance(self.shape, Mesh) else 0
        if self.pose and len(self.pose.deformer.positions) != vertex_count:
            raise SceneError("the pose is of another mesh than the object's")

    def posed(self, transform: Floats, material: Material, pose: Pose | None, moves: bool) -> "SceneObject":
        """Replace what an animation changes, which has checked it. A frame may change thousands."""
        posed = object.__new__(SceneObject)
        vars(posed).update({name: getattr(self, name) for name in self.__dataclass_fields__})
        vars(posed).update(transform=transform, material=material, pose=pose, moves=moves)
        return posed

    @property
    def is_animated(self) -> bool:
        return self.moves or self.pose is not None

    @cached_property
    def posed_shape(self) -> Shape:
        """The shape in its pose. For a deformed one, this works on every vertex."""
        if not (self.pose and isinstance(self.shape, Mesh)):
            return self.shape
        positions, normals, tangents, is_mirrored = self.pose.vertices()
        if (was_mirrored := self.pose.deformer.is_mirrored) is not None:
            is_mirrored = is_mirrored ^ was_mirrored
        faces = self.shape.triangles
        faces = np.where(is_mirrored[faces[:, :1]], faces[:, ::-1], faces)
        return replace(self.shape, positions=positions, triangles=faces, normals=normals, tangents=tangents)

    @property
    def local_box(self) -> Floats:
        """The corners of a box around the shape in its pose, in object space."""
        return self.pose.box if self.pose else self.shape.box

    @property
    def effective_light_mask(self) -> int:
        """The mask as it is rendered: group 0 lights every object, whatever `light_mask` says."""
        return self.light_mask | 1

    def bounds(self) -> tuple[Floats, Floats]:
        """Give the corners of the tightest axis-aligned box around the object, in world space."""
        low, high = self._box.copy()
        return low, high

    @cached_property
    def _box(self) -> Floats:
        """The box, kept here so that it outlives the scenes that are made of the same objects."""
        linear = self.transform[:3, :3]
        offset = self.transform[:3, 3]
        if isinstance(self.posed_shape, Sphere):
            reach = 0.5 * np.linalg.norm(linear, axis=1)
            return np.array([offset - reach, offset + reach])
        points = linear @ self.posed_shape.positions.T
        return np.array([points.min(axis=1) + offset, points.max(axis=1) + offset])


def materials_of(objects: Iterable[SceneObject]) -> list[Material]:
    """List each material once, by identity. A million objects may share one, and hashing it takes long."""
    return list({id(placed.material): placed.material for placed in objects}.values())


def indices_by_material(objects: Sequence[SceneObject], is_wanted: Callable[[Material], object]) -> list[int]:
    """List the objects whose material is wanted, and ask only once for each material."""
    wanted = {id(material) for material in materials_of(objects) if is_wanted(material)}
    return [index for index, placed in enumerate(objects) if id(placed.material) in wanted] if wanted else []


def bounds_of(objects: Sequence[SceneObject]) -> tuple[Floats, Floats]:
    """Give the corners of the box around the objects: the tightest, unless they have very many vertices."""
    vertices = sum(len(placed.shape.positions) for placed in objects if isinstance(placed.shape, Mesh))
    if not objects or vertices > MAX_VERTICES_TO_BOUND:
        low, high = rough_bounds_of(objects)
        return low, high
    boxes = np.array([o._box for o in objects])
    return boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)


def rough_bounds_of(objects: Sequence[SceneObject]) -> Floats:
    """Give the corners of the box around the objects' own boxes, or of a unit box if there are none."""
    if not objects:
        return SPHERE.box.copy()
    lows, highs = rough_boxes_of(objects)
    return np.array([lows.min(axis=0), highs.max(axis=0)])


def rough_boxes_of(objects: Sequence[SceneObject]) -> tuple[Floats, Floats]:
    """Give for each object the least and the greatest corner of a box in world space around its own box."""
    transforms = np.array([o.transform for o in objects])
    boxes = np.array([o.local_box for o in objects])
    linear = transforms[:, :3, :3]
    centers = np.einsum("nij,nj->ni", linear, boxes.mean(axis=1)) + transforms[:, :3, 3]
    reaches = np.einsum("nij,nj->ni", abs(linear), np.ptp(boxes, axis=1) / 2)
    return centers - reaches, centers + reaches
