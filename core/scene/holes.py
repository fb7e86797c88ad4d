"""Whether alpha cuts holes into solid glass."""

from collections.abc import Sequence

from core.scene.material import Material
from core.scene.shapes import Mesh, SceneObject


def may_have_holes(material: Material) -> bool:
    return material.is_solid_glass and material.alpha_mode != "opaque"


def is_partly_covered(parts: Sequence[SceneObject]) -> bool:
    """Whether alpha may let a ray pass any of these objects, which have one material."""
    material = parts[0].material
    meshes = {part.shape for part in parts if isinstance(part.shape, Mesh)}
    alpha = material.opacity * min([1.0, *(m.colors[:, 3].min() for m in meshes if m.colors is not None)])
    if material.base_color_texture:
        alpha *= material.base_color_texture.pixels[..., 3].min() / 255
    return bool(alpha < (material.alpha_cutoff if material.alpha_mode == "mask" else 1))
