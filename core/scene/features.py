"""The few coarse facts about a scene that kernels are compiled for, so that it pays only for what it uses.

Kernels for scenes without glass or gloss would gain a few percent, but each further feature doubles the kinds
of scene to compile for.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.scene.material import Material
from core.scene.panes import pane_kinds
from core.scene.scene import Scene
from core.scene.shapes import SPHERE, Mesh, materials_of


@dataclass(frozen=True)
class SceneFeatures:
    textured: bool = False  # Textures, vertex colours or tangents.
    layered: bool = False  # Clearcoat, sheen, anisotropy, iridescence or unlit surfaces.
    alpha_tested: bool = False  # An any-hit test: for masked or blended alpha, outlines or backdrops.
    # Paths carry an `InteriorState`, as glass, bulbs and subsurface scattering need. The exception is a scene
    # whose only glass is one plain, solid sphere, and that has no media, hidden backs or glass depth.
    tracks_interior: bool = False
    transparent_shadows: bool = False  # Shadow rays may pass panes, thin or solid, or a light's bulb.
    instanced: bool = False  # A two-level BVH.
    media: bool = False  # Participating media.
    translucent: bool = False  # Diffuse transmission.
    subsurface: bool = False
    dispersive: bool = False

    @property
    def attenuates_shadow_rays(self) -> bool:
        """Whether a shadow ray's transmittance can lie between 0 and 1."""
        return self.transparent_shadows or self.media

    @property
    def names(self) -> list[str]:
        """The names of the features that the scene has."""
        return [name for name, holds in vars(self).items() if holds]

    def extended(self, *, has_free_glass_bounces: bool, catches_shadows: bool) -> "SceneFeatures":
        """Add what depends on the settings too.

        A path counts its free bounces in its interior state. Alpha cuts the objects out of a catcher's bare
        scene, and the full scene takes the same kernels.
        """
        return replace(
            self,
            tracks_interior=self.tracks_interior or has_free_glass_bounces,
            alpha_tested=self.alpha_tested or catches_shadows,
        )

    @staticmethod
    def of(scene: Scene, shared: Sequence[Mesh]) -> "SceneFeatures":
        """Find a scene's features. `shared` are the meshes that are drawn by instances."""
        objects = scene.objects
        has_bulbs = any(light.has_bulb for light in scene.lights)
        distinct = materials_of(objects)
        materials = [material for material in distinct if not material.surfaceless]
        media = scene.medium is not None or any(m.surfaceless or m.filling for m in distinct)
        subsurface = any(material.subsurface for material in materials)
        colored = any(isinstance(o.shape, Mesh) and o.shape.colors is not None for o in objects)
        layered = any(map(_is_layered, materials))
        solids = [placed.shape for placed in objects if placed.material.is_solid_glass]
        # A lone sphere nests no other solid, and has no face to share with a table. But it does keep fog out.
        hides_backs = any(material.hides_back for material in materials)
        is_simple = not solids or (solids == [SPHERE] and not (media or hides_backs))
        has_solid_panes = bool(pane_kinds(objects, scene.lights).any())
        has_special_glass = has_solid_panes or any(map(_is_special_glass, materials))
        return SceneFeatures(
            textured=layered or colored or any(material.textures for material in materials),
            layered=layered,
            alpha_tested=any(m.alpha_mode != "opaque" or m.is_outline or m.is_backdrop for m in materials),
            tracks_interior=has_bulbs or subsurface or not is_simple or has_special_glass,
            transparent_shadows=has_bulbs
            or has_solid_panes
            or any(material.may_be_pane for material in materials),
            instanced=bool(shared),
            media=media,
            translucent=any(material.diffuse_transmission for material in materials),
            subsurface=subsurface,
            dispersive=any(material.disperses for material in materials),
        )


def _is_layered(material: Material) -> bool:
    return material.unlit or any(
        (material.clearcoat, material.anisotropy, material.iridescence, *material.sheen_color)
    )


def _is_special_glass(material: Material) -> bool:
    absorbs = material.attenuation_distance < math.inf and min(material.attenuation_color) < 1
    has_alpha = material.alpha_mode != "opaque"
    return material.transmission > 0 and (material.thin_walled or absorbs or material.disperses or has_alpha)
