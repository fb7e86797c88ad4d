"""Parameters that are spectra or textures."""

import numpy as np

from core.formats.colors import scaled
from core.formats.description import spectra
from core.formats.description.description import Description
from core.formats.description.entity import Translations
from core.formats.description.patterns import Image, Layout, Pattern, blend, in_grey, typical_color, varies
from core.formats.mitsuba.document import Plugin, split_numbers
from core.scene import Wrap
from core.scene.arrays import Color, Floats, Vector, as_vector
from core.scene.color import from_srgb
from core.scene.transforms import scaling, translation

WRAPS = {"repeat": Wrap.REPEAT, "mirror": Wrap.MIRROR, "clamp": Wrap.CLAMP}


class Textures:
    def __init__(self, description: Description, is_legacy: bool) -> None:
        self._sources = description.sources
        self._notes = description.notes
        self._is_legacy = is_legacy
        self._translations = Translations(self._translate, description.notes)

    def color(self, plugin: Plugin, name: str, default: float) -> Pattern:
        value = self._read(plugin, name, default)
        return spectra.surface_color(value) if isinstance(value, np.ndarray) else value

    def number(self, plugin: Plugin, name: str, default: float) -> Pattern:
        return in_grey(self.color(plugin, name, default))

    def radiance(self, plugin: Plugin, name: str) -> Pattern:
        """Since Mitsuba 3, a constant spectrum is not white as a light, but slightly pink."""
        value = self._read(plugin, name, 1)
        if not isinstance(value, np.ndarray):
            return value
        is_white = self._is_legacy and not np.ptp(value)
        return float(value[0]) if is_white else spectra.light_color(value)

    def uniform_radiance(self, plugin: Plugin, name: str) -> Color:
        if varies(radiance := self.radiance(plugin, name)):
            self._notes.ignore(f"the texture of {plugin}")
        return typical_color(radiance)

    def _read(self, plugin: Plugin, name: str, default: float) -> Pattern | Floats:
        """Give a pattern, or a spectrum."""
        if texture := plugin.named(name, "texture"):
            return self._translations[texture]
        value = plugin.take(name)
        if value is None or value.kind not in ("rgb", "srgb", "spectrum"):
            return plugin.number(name, default)
        if isinstance(value.data, list):
            return spectra.read_spectrum(self._sources.find(plugin.text(name)))
        if value.kind == "spectrum":
            return (
                np.full_like(spectra.WAVELENGTHS, value.data[0])
                if len(value.data) == 1
                else spectra.sampled(value.data)
            )
        rgb = (value.data.repeat(3) if len(value.data) == 1 else plugin.vector(name, (0, 0, 0))).clip(min=0)
        return as_vector(from_srgb(rgb) if value.kind == "srgb" else rgb)

    def _translate(self, texture: Plugin) -> Pattern | Floats:
        match texture.type:
            case "bitmap":
                wrap = WRAPS[texture.choice("wrap_mode", list(WRAPS))]
                layout = Layout(_uv_rows(texture), wrap, texture.text("filter_type", "") == "nearest")
                texture.skip("accel", "format")
                file = self._sources.find(texture.text("filename"))
                return Image(file, layout, 1.0 if texture.flag("raw") else None)
            case "checkerboard":
                checks = Image(None, Layout(_uv_rows(texture), nearest=True), channels="luminance")
                return blend(self.color(texture, "color0", 0.4), self.color(texture, "color1", 0.2), checks)
            case "mesh_attribute" if texture.text("name") == "vertex_color":
                return texture.number("scale", 1)  # The material multiplies it by the mesh's colours.
            case "srgb":
                return self.color(texture, "color", 1)
            case "d65":
                return scaled(typical_color(self.color(texture, "color", 1)), texture.number("scale", 1))
            case "uniform":
                return np.full_like(spectra.WAVELENGTHS, texture.number("value", 1))
            case "blackbody":
                return spectra.black_body(texture.number("temperature", 0))
            case "regular" | "irregular":
                return _sampled(texture)
        texture.drop(self._notes)
        return 0.5


def _sampled(spectrum: Plugin) -> Floats:
    values = split_numbers(spectrum.text("values"))
    wavelengths: Floats
    if spectrum.type == "regular":
        ends = spectrum.number("wavelength_min", 360), spectrum.number("wavelength_max", 830)
        wavelengths = np.linspace(*ends, len(values))
    elif len(wavelengths := split_numbers(spectrum.text("wavelengths"))) != len(values):
        spectrum.refuse("wavelengths", "be as many as its values")
    return spectra.sampled(np.column_stack([wavelengths, values]))


def _uv_rows(texture: Plugin) -> tuple[Vector, Vector]:
    """Mitsuba's v runs from the top of an image, as Wavelight's does. Version 0.6 has offsets and scales."""
    offset = translation((texture.number("uoffset", 0), texture.number("voffset", 0), 0))
    scale = scaling((texture.number("uscale", 1), texture.number("vscale", 1), 1))
    to_u, to_v = (texture.transform("to_uv") @ offset @ scale)[:2, (0, 1, 3)]
    return as_vector(to_u), as_vector(to_v)
