"""Networks of UsdPreviewSurface, UsdUVTexture, UsdTransform2d and primvar readers."""

import math
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdShade

from core.errors import located
from core.formats.glossiness import INFINITE_IOR
from core.formats.looks import PLAIN, Look, Map, Role
from core.formats.usd.meshes import find_primvar
from core.formats.usd.stage import Stage, read_asset
from core.scene import Wrap
from core.scene.arrays import Color, as_vector

ROLES: dict[str, Role] = {
    **{"diffuseColor": "base_color", "emissiveColor": "emission", "opacity": "opacity"},
    **{"roughness": "roughness", "metallic": "metallic", "normal": "normal"},
}
CHANNELS = {"r": 0, "g": 1, "b": 2, "a": 3}
WRAPS = {"clamp": Wrap.CLAMP, "black": Wrap.CLAMP, "mirror": Wrap.MIRROR}
GLASS_ROUGHNESS = 0.25  # A rougher surface that is not opaque is meant as a veil, and not as frosted glass.


@dataclass(frozen=True)
class Shading:
    look: Look
    uv_name: str | None = None  # The primvars that it reads.
    color_name: str | None = None
    inputs: tuple[Usd.Attribute, ...] = ()  # Those that it was read from, if they may change in time.


UNBOUND = Shading(PLAIN, color_name="displayColor")


class Shadings:
    """The materials of one stage."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._by_path: dict[Sdf.Path, Shading | None] = {}
        self._colored: dict[tuple[Look, Color | None], Look] = {}

    def at(self, stage: Stage) -> "Shadings":
        """Give those that keep the materials which have been read, but read primvars at another moment."""
        other = copy(self)
        other._stage = stage
        return other

    def of(self, prim: Usd.Prim, gprim: Usd.Prim) -> Shading:
        """What is bound to a gprim or to its subset. A primvar of just one colour becomes the base colour."""
        shading = (
            self._bound(prim, UsdShade.Tokens.preview) or self._bound(prim, UsdShade.Tokens.full) or UNBOUND
        )
        primvar = find_primvar(gprim, shading.color_name) if shading.color_name else None
        if primvar and primvar.ValueMightBeTimeVarying():
            shading = replace(shading, inputs=(*shading.inputs, primvar.GetAttr()))
        colors = np.atleast_2d(np.array(primvar.Get(self._stage.time) or () if primvar else ()))
        if colors.dtype.kind != "f" or colors.shape[1] < 3:
            return replace(shading, color_name=None)
        varies = gprim.GetTypeName() == "Mesh" and (colors != colors[0]).any()
        color = None if varies else as_vector(colors[0, :3].clip(0, 1))
        if (key := (shading.look, color)) not in self._colored:
            fields = {**shading.look.fields, "base_color": color or (1.0, 1.0, 1.0)}
            self._colored[key] = replace(shading.look, fields=fields, has_vertex_colors=bool(varies))
        return replace(shading, look=self._colored[key], color_name=shading.color_name if varies else None)

    def _bound(self, prim: Usd.Prim, purpose: str) -> Shading | None:
        material, _ = UsdShade.MaterialBindingAPI(prim).ComputeBoundMaterial(purpose)
        if not material:
            return None
        path = shared_path(material.GetPrim())
        if path not in self._by_path:
            shader, _, _ = material.ComputeSurfaceSource()
            self._by_path[path] = None
            if shader and shader.GetShaderId() == "UsdPreviewSurface":
                with located(material.GetPath()):
                    self._by_path[path] = _Network(self._stage).shading(material.GetPrim().GetName(), shader)
            else:
                self._stage.notes.ignore("materials without a UsdPreviewSurface")
        return self._by_path[path]


def shared_path(prim: Usd.Prim) -> Sdf.Path:
    """The path of the prim, or the one that it has in common with its like in other instances."""
    return (prim.GetPrimInPrototype() if prim.IsInstanceProxy() else prim).GetPath()


class _Network:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._uv_name: str | None = None
        self._inputs: dict[Usd.Attribute, None] = {}

    def shading(self, name: str, surface: UsdShade.Shader) -> Shading:
        fields = self._constants(surface)
        maps: dict[Role, Map] = {}
        color_name = None
        for each in surface.GetInputs():
            key = each.GetBaseName()
            source, output = self._source(surface, key)
            if source is None or key == "occlusion":  # A path tracer finds that by itself.
                continue
            kind = source.GetShaderId()
            if key == "diffuseColor" and kind.startswith("UsdPrimvarReader"):
                color_name = str(self._value(source, "varname", ""))
            elif key not in ROLES or kind != "UsdUVTexture":
                self._stage.notes.ignore(f"{kind} as {key}")
            elif image := self._map(source, output, ROLES[key]):
                maps[ROLES[key]] = image

        if glow := maps.get("emission"):  # Its scale may be above 1, which no image holds.
            peak = max(np.add(glow.scale, glow.bias)[:3].max(), 1.0)
            fields["emission"] = (peak, peak, peak)
            maps["emission"] = replace(
                glow, scale=_quad(np.divide(glow.scale, peak)), bias=_quad(np.divide(glow.bias, peak))
            )
        fields |= self._transparency(surface, fields, "opacity" in maps)
        look = Look(name, fields, maps, may_become_glass=self._may_become_glass(surface, fields))
        return Shading(look, self._uv_name, color_name, tuple(self._inputs))

    def _may_become_glass(self, surface: UsdShade.Shader, fields: dict[str, Any]) -> bool:
        """Tell whether time samples may make it both glossy and less than opaque."""
        varying = (
            {key for key in ROLES if self._producer(surface, key) in self._inputs} if self._inputs else ()
        )
        may_be_glossy = fields["roughness"] <= GLASS_ROUGHNESS or "roughness" in varying
        return bool(varying) and may_be_glossy and (fields["opacity"] < 1 or "opacity" in varying)

    def _constants(self, surface: UsdShade.Shader) -> dict[str, Any]:
        def share(name: str, default: float) -> float:
            return float(self._numbers(surface, name, default)[0].clip(0, 1))

        def color(name: str, grey: float) -> Color:
            return as_vector(self._numbers(surface, name, grey, grey, grey).clip(min=0))

        fields = {
            "base_color": color("diffuseColor", 0.18),
            "emission": color("emissiveColor", 0),
            "metallic": share("metallic", 0),
            "roughness": share("roughness", 0.5),
            "clearcoat": share("clearcoat", 0),
            "clearcoat_roughness": share("clearcoatRoughness", 0.01),
            "opacity": share("opacity", 1),
            "alpha_cutoff": share("opacityThreshold", 0),
            "ior": max(float(self._numbers(surface, "ior", 1.5)[0]), 1.0),
        }
        if share("useSpecularWorkflow", 0):
            fields |= {"metallic": 0.0, "ior": INFINITE_IOR, "specular_color": color("specularColor", 0)}
        return fields

    def _transparency(
        self, surface: UsdShade.Shader, fields: dict[str, Any], is_mapped: bool
    ) -> dict[str, Any]:
        if fields["alpha_cutoff"]:
            return {"alpha_mode": "mask"}
        opacity = fields["opacity"]
        is_glassy = (
            fields["roughness"] <= GLASS_ROUGHNESS and not fields["metallic"] and fields["ior"] < INFINITE_IOR
        )
        if (
            opacity == 1
            or is_mapped
            or not is_glassy
            or self._value(surface, "opacityMode", "") == "presence"
        ):
            return {"alpha_cutoff": 0.5}
        # The light that passes is not tinted, but our glass is by its base colour.
        tint = as_vector(opacity * np.array(fields["base_color"]) + 1 - opacity)
        return {"alpha_cutoff": 0.5, "opacity": 1.0, "transmission": 1 - opacity, "base_color": tint}

    def _map(self, texture: UsdShade.Shader, output: str, role: Role) -> Map | None:
        asset = self._value(texture, "file", None)
        if not isinstance(asset, Sdf.AssetPath) or not asset.path:
            return None
        if "<UDIM>" in asset.path:
            self._stage.notes.ignore("UDIM textures")
            return None
        scale, bias = self._numbers(texture, "scale", 1, 1, 1, 1), self._numbers(texture, "bias", 0, 0, 0, 0)
        # These take a normal map to the range from −1 to 1. Many files leave them out, and mean the same.
        if role == "normal" and bias.any():
            scale, bias = scale / 2, (bias + 1) / 2
        wrap_u, wrap_v = (
            WRAPS.get(str(self._value(texture, f"wrap{axis}", "")), Wrap.REPEAT) for axis in "ST"
        )
        space = str(self._value(texture, "sourceColorSpace", "auto"))
        path = self._stage.locate(asset)
        first, second, _ = self._uv_transform(texture)
        return Map(
            name=path,
            read=partial(read_asset, path),
            channel=CHANNELS.get(output),
            is_srgb=None if role == "normal" else {"raw": False, "sRGB": True}.get(space),
            scale=_quad(scale),
            bias=_quad(bias),
            wraps=(wrap_u, wrap_v),
            uv_transform=(as_vector(first), as_vector(second)),
        )

    def _uv_transform(self, node: UsdShade.Shader, name: str = "st") -> np.ndarray:
        """The 3×3 matrix of the nodes that lead to an input. It notes the primvar at their start."""
        source, _ = self._source(node, name)
        if source is None:
            return np.eye(3)
        if source.GetShaderId() != "UsdTransform2d":
            uv_name = str(self._value(source, "varname", ""))
            self._uv_name = self._uv_name or uv_name
            if uv_name != self._uv_name:
                self._stage.notes.ignore("a material's second set of UVs")
            return np.eye(3)
        angle = math.radians(np.nan_to_num(self._numbers(source, "rotation", 0)[0], posinf=0, neginf=0))
        rotation = np.array([(math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))])
        transform = np.eye(3)
        transform[:2, :2] = rotation * self._numbers(source, "scale", 1, 1)
        transform[:2, 2] = self._numbers(source, "translation", 0, 0)
        return np.asarray(transform @ self._uv_transform(source, "in"))

    def _producer(self, node: UsdShade.Shader, name: str) -> Usd.Attribute | None:
        """The attribute that an input's connections end at."""
        port = node.GetInput(name)
        return next(iter(port.GetValueProducingAttributes()), None) if port else None

    def _source(self, node: UsdShade.Shader, name: str) -> tuple[UsdShade.Shader | None, str]:
        """The shader that feeds an input, and the name of its output."""
        producer = self._producer(node, name)
        if producer is None or not UsdShade.Output.IsOutput(producer):
            return None, ""
        return UsdShade.Shader(producer.GetPrim()), producer.GetBaseName()

    def _value(self, node: UsdShade.Shader, name: str, default: Any) -> Any:
        """An input that a shader feeds may have a value of its own too."""
        producer = self._producer(node, name)
        if producer is not None and producer.ValueMightBeTimeVarying():
            self._inputs[producer] = None
        if producer is not None and (value := producer.Get(self._stage.time)) is not None:
            return value
        return self._stage.value(node.GetPrim(), f"inputs:{name}", default)

    def _numbers(self, node: UsdShade.Shader, name: str, *default: float) -> np.ndarray:
        numbers = np.ravel(self._value(node, name, default))
        if numbers.dtype.kind not in "biuf" or not len(numbers):
            self._stage.notes.warn(f"an input {name!r} has a wrong type, so it is ignored")
            return np.array(default, float)
        return np.resize(numbers, len(default)).astype(float)


def _quad(values: np.ndarray) -> tuple[float, float, float, float]:
    red, green, blue, alpha = values.tolist()
    return red, green, blue, alpha
