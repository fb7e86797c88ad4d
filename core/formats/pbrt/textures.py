"""Parameters that may be textures."""

from dataclasses import replace

import numpy as np

from core.errors import SceneError
from core.formats.description import placing
from core.formats.description.description import Description
from core.formats.description.entity import Entity, Translations, is_number
from core.formats.description.patterns import Image, Layout, Pattern, Plane, apply, blend, product
from core.formats.pbrt.colors import Colors
from core.formats.pbrt.world import World
from core.formats.validation import excerpt
from core.scene import Wrap
from core.scene.arrays import Floats, Vector, as_vector

MAPPINGS = ("uv", "planar", "spherical", "cylindrical")
WRAPS = {"repeat": Wrap.REPEAT, "clamp": Wrap.CLAMP, "black": Wrap.CLAMP, "octahedralsphere": Wrap.CLAMP}
SIGNED_NOISES = ("fbm", "windy")  # Their mean is 0.


class Textures:
    def __init__(self, world: World, colors: Colors, description: Description) -> None:
        self._declared = world.textures
        self._colors = colors
        self._sources = description.sources
        self._notes = description.notes
        self._translations = Translations(self._translate, description.notes)
        self._transforms = {entity: state.transform for entity, state in world.textures.values()}
        self._float_textures = {each.entity for (kind, _), each in world.textures.items() if kind == "float"}

    def color(self, entity: Entity, name: str, default: float) -> Pattern:
        return self._pattern(entity, name, default, ("spectrum", "float"))

    def number(self, entity: Entity, name: str, default: float) -> Pattern:
        return self._pattern(entity, name, default, ("float", "spectrum"))

    def file(self, entity: Entity, name: str, gamma: float | None = None) -> Image | None:
        """Give the image that a parameter names by its file."""
        reference = entity.text(name, "")
        return Image(self._sources.find(reference), Layout(), gamma) if reference else None

    def _pattern(self, entity: Entity, name: str, default: float, kinds: tuple[str, str]) -> Pattern:
        """Each of the two kinds of texture has its own names. The first is preferred."""
        value = entity.take(name)
        if value is None or value.kind != "texture":
            return self._colors.surface(entity, name, default)
        reference = entity.text(name)
        for kind in kinds:
            if (kind, reference) in self._declared:
                return self._translations[self._declared[kind, reference].entity]
        raise SceneError(f"the texture {excerpt(reference)} is not defined")

    def _translate(self, texture: Entity) -> Pattern:
        operand = self.number if texture in self._float_textures else self.color
        match texture.type:
            case "constant":
                return operand(texture, "value", 1)
            case "imagemap":
                return self._image(texture)
            case "scale":
                return product(operand(texture, "tex", 1), self.number(texture, "scale", 1))
            case "mix":
                amount = self.number(texture, "amount", 0.5)
                return blend(operand(texture, "tex1", 0), operand(texture, "tex2", 1), amount)
            case "checkerboard" if texture.integer("dimension", 2) == 2:
                return blend(operand(texture, "tex1", 1), operand(texture, "tex2", 0), self._checks(texture))
            case "checkerboard" | "directionmix":
                self._notes.approximate(f"{texture} as its first texture")
                texture.skip(*texture.values)
                return operand(texture, "tex1", 0.5)
        texture.drop(self._notes)
        return 0.0 if texture.type in SIGNED_NOISES else operand(texture, "outside", 0.5)

    def _image(self, texture: Entity) -> Pattern:
        texture.skip("maxanisotropy")  # A pixel's many samples do the minification.
        wrap = texture.choice("wrap", list(WRAPS))
        if wrap not in ("repeat", "clamp"):
            self._notes.approximate(f'the wrap mode "{wrap}" as "clamp"')
        rows, plane = self._mapping(texture)
        rows = np.array([rows[0], (0, 0, 1) - rows[1]])  # t runs up the image.
        layout = Layout(_as_tuples(rows), WRAPS[wrap], texture.text("filter", "") == "point", plane)
        image = Image(self._sources.find(texture.text("filename")), layout, _gamma(texture))
        if texture in self._float_textures:
            image = replace(image, channels="mask")
        scaled = product(image, texture.number("scale", 1))
        return apply(_inverted, scaled) if texture.flag("invert") else scaled

    def _checks(self, texture: Entity) -> Image:
        rows, plane = self._mapping(texture)
        return Image(None, Layout(_as_tuples(rows / 2), nearest=True, plane=plane), channels="luminance")

    def _mapping(self, texture: Entity) -> tuple[Floats, Plane | None]:
        """Give the rows that make pbrt's (s, t) of a mesh's (u, v, 1), and any plane that gives those UVs."""
        mapping = texture.choice("mapping", MAPPINGS)
        u_scale, v_scale = texture.number("uscale", 1), texture.number("vscale", 1)
        plane = None
        if mapping == "planar":
            axes = np.array([texture.vector("v1", (1, 0, 0)), -texture.vector("v2", (0, 1, 0))])
            rows = np.column_stack([axes, (0, 1)]) @ placing.inverse(self._transforms[texture])
            plane = tuple(map(tuple, rows.tolist()))
            u_scale = v_scale = 1
        elif mapping != "uv":
            self._notes.ignore(f"{mapping} texture mapping")
        u_delta, v_delta = texture.number("udelta", 0), texture.number("vdelta", 0)
        return np.array([(u_scale, 0, u_delta), (0, -v_scale, v_scale + v_delta)]), plane


def _gamma(texture: Entity) -> float | None:
    encoding = texture.text("encoding", "sRGB")
    if encoding in ("sRGB", "linear"):
        return None if encoding == "sRGB" else 1.0
    exponent = encoding.removeprefix("gamma ")
    if not is_number(exponent) or float(exponent) <= 0:
        texture.refuse("encoding", 'be "sRGB", "linear", or such as "gamma 2.2"')
    return float(exponent)


def _as_tuples(rows: Floats) -> tuple[Vector, Vector]:
    return as_vector(rows[0]), as_vector(rows[1])


def _inverted(values: Floats) -> Floats:
    return (1 - values).clip(min=0)
