"""From elements to plugins: includes, defaults, references, properties and transforms."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from core.errors import SceneError, located
from core.formats.description import placing
from core.formats.description.entity import Entity, Value, parse_numbers
from core.formats.description.sources import Includes, Sources
from core.formats.limits import Limit
from core.formats.mitsuba.elements import Element, parse_elements
from core.formats.validation import excerpt
from core.scene.arrays import Floats
from core.scene.transforms import scaling, translation

CATEGORIES = (
    *("shape", "bsdf", "texture", "emitter", "medium", "phase", "volume", "subsurface"),
    *("sensor", "film", "rfilter", "sampler", "integrator"),
)
VARIABLE = re.compile(r"\$(\w+)")
CAPITALS = re.compile("(?<=[a-z])[A-Z]+")
SUBSTITUTED = Limit(4096, "characters in the value of a <default>")


class Plugin(Entity):
    """A nested plugin is a parameter of the kind "plugin". Without a name, it is called by its category."""

    identifier = ""

    def names_of(self, category: str) -> list[str]:
        """Give the names of its nested plugins of a category, without counting them as read."""
        return [name for name in self.values if (each := self._plugin(name)) and each.category == category]

    def all_nested(self, category: str) -> list["Plugin"]:
        names = self.names_of(category)
        self.skip(*names)
        return [self.values[name].data for name in names]

    def nested(self, category: str) -> "Plugin | None":
        return next(iter(self.all_nested(category)), None)

    def named(self, name: str, category: str) -> "Plugin | None":
        """Give the parameter of that name if it is a plugin, which must be of that category."""
        self.skip(name)
        if (plugin := self._plugin(name)) and plugin.category != category:
            self.refuse(name, f"be a {category}, not a {plugin.category}")
        return plugin

    def transform(self, name: str = "to_world") -> Floats:
        if (value := self.take(name)) is None:
            return np.eye(4)
        if value.kind != "transform":
            self.refuse(name, "be a <transform>")
        return np.asarray(value.data)

    def _plugin(self, name: str) -> "Plugin | None":
        value = self.values.get(name)
        return value.data if value and value.kind == "plugin" else None


class Document:
    def __init__(self, sources: Sources) -> None:
        self.is_legacy = False  # Whether the main file is for Mitsuba 0.6 or before.
        self._sources = sources
        self._includes = Includes(parse_elements)
        self._variables: dict[str, str] = {}
        self._by_id: dict[str, Plugin] = {}
        self._references: list[tuple[Plugin, str, str, str]] = []  # A parent, a name, an id and a place.
        self._aliases: dict[str, str] = {}
        self._prefix = ""  # It names an included file in the places of its plugins.
        self._is_camel_case = False
        self.scene = Plugin("scene", "scene", "scene", {})
        self._read_file(sources.main, self.scene)
        self._resolve_references()

    def _read_file(self, path: Path, parent: Plugin) -> None:
        with self._includes.opened(path) as (root, *_):
            is_main = path is self._sources.main
            if root.tag != "scene" and (is_main or root.tag not in CATEGORIES):
                raise SceneError(f"not a Mitsuba scene, whose root is <scene> and not {excerpt(root.tag)}")
            outer = self._is_camel_case
            self._is_camel_case = root.attributes.get("version", "").startswith("0.")
            self.is_legacy |= is_main and self._is_camel_case
            self._read_all(root.children if root.tag == "scene" else [root], parent)
            self._is_camel_case = outer

    def _read_all(self, elements: list[Element], parent: Plugin) -> None:
        for element in elements:
            if element.tag in CATEGORIES or (element.tag == "spectrum" and "type" in element.attributes):
                self._read_plugin(element, parent)
            else:
                with located(f"line {element.line}"):
                    self._read_other(element, parent)

    def _read_plugin(self, element: Element, parent: Plugin) -> None:
        with located(f"line {element.line}"):
            category = "texture" if element.tag == "spectrum" else element.tag
            plugin = Plugin(category, self._text(element, "type"), self._place(element), {})
            plugin.identifier = self._text(element, "id", "")
            if plugin.identifier and self._by_id.setdefault(plugin.identifier, plugin) is not plugin:
                raise SceneError(f"the id {excerpt(plugin.identifier)} is used twice")
            parent.values[self._name_in(parent, element, category)] = Value("plugin", plugin)
        self._read_all(element.children, plugin)

    def _read_other(self, element: Element, parent: Plugin) -> None:
        match element.tag:
            case "default":
                value = self._text(element, "value")
                SUBSTITUTED.check(len(value))
                self._variables.setdefault(self._text(element, "name"), value)
            case "path":
                self._sources.add_folder(self._text(element, "value"))
            case "include":
                self._include(self._text(element, "filename"), parent)
            case "alias":
                self._aliases[self._text(element, "as")] = self._text(element, "id")
            case "ref":
                name = self._name_in(parent, element, "ref")
                parent.values[name] = Value("ref", None)  # It keeps its place in the order.
                self._references.append((parent, name, self._text(element, "id"), self._place(element)))
            case _:
                parent.values[self._name(self._text(element, "name"))] = self._property(element)

    def _include(self, reference: str, parent: Plugin) -> None:
        outer, self._prefix = self._prefix, f"{reference}: "
        with located(reference):
            self._read_file(self._sources.find(reference), parent)
        self._prefix = outer

    def _resolve_references(self) -> None:
        for parent, name, identifier, place in self._references:
            if (plugin := self._by_id.get(self._aliases.get(identifier, identifier))) is None:
                raise SceneError(f"{place}: nothing has the id {excerpt(identifier)}")
            parent.values[name] = Value("plugin", plugin)

    def _property(self, element: Element) -> Value:
        tag = element.tag
        if tag in ("string", "boolean"):
            return Value(tag, [self._text(element, "value")])
        if tag in ("float", "integer", "rgb", "srgb"):
            return Value(tag, self._numbers(element, "value"))
        if tag in ("point", "vector"):
            return Value(tag, self._vector(element, 0))
        if tag == "spectrum" and "filename" in element.attributes:
            return Value(tag, [self._text(element, "filename")])
        if tag == "spectrum":
            return Value(tag, self._numbers(element, "value"))
        if tag == "transform":
            transform = np.eye(4)
            for step in self._steps(element):
                transform = step @ transform
            return Value(tag, transform)
        raise SceneError(f"{excerpt(tag)} is not an element of a Mitsuba 3 scene")

    def _steps(self, transform: Element) -> Iterator[Floats]:
        for step in transform.children:
            match step.tag:
                case "translate":
                    yield translation(self._vector(step, 0))
                case "scale":
                    yield scaling(self._vector(step, 1))
                case "rotate":
                    yield placing.rotation(self._numbers(step, "angle", 1)[0], self._vector(step, 0))
                case "lookat" | "lookAt":
                    eye, target = self._numbers(step, "origin", 3), self._numbers(step, "target", 3)
                    up = self._numbers(step, "up", 3) if "up" in step.attributes else np.zeros(3)
                    yield placing.looking_at(eye, target, up if up.any() else None)
                case "matrix":
                    numbers = self._numbers(step, "value", 16, 9)
                    side = 4 if len(numbers) == 16 else 3
                    matrix = np.eye(4)
                    matrix[:side, :side] = numbers.reshape(side, side)
                    yield placing.affine(matrix)
                case _:
                    raise SceneError(f"{excerpt(step.tag)} is not a step of a transform")

    def _vector(self, element: Element, default: float) -> Floats:
        if "value" in element.attributes:
            return np.broadcast_to(self._numbers(element, "value", 3, 1), 3)
        return parse_numbers([self._text(element, axis, str(default)) for axis in "xyz"])

    def _numbers(self, element: Element, attribute: str, *counts: int) -> Floats:
        numbers = split_numbers(self._text(element, attribute))
        if counts and len(numbers) not in counts:
            wanted = " or ".join(map(str, counts))
            raise SceneError(
                f"the {attribute} of <{element.tag}> must hold {wanted} numbers, not {len(numbers)}"
            )
        return numbers

    def _text(self, element: Element, attribute: str, default: str | None = None) -> str:
        if (text := element.attributes.get(attribute, default)) is None:
            raise SceneError(f"{excerpt(element.tag)} has no {attribute}")
        return VARIABLE.sub(self._variable, text) if "$" in text else text

    def _variable(self, match: re.Match[str]) -> str:
        """Give its value. It need not end where the word does, as in `$name_2.obj`."""
        word = match[1]
        if word in self._variables:
            return self._variables[word]
        if not (name := max(filter(word.startswith, self._variables), key=len, default="")):
            raise SceneError(f"{excerpt(match[0])} has no <default>")
        return self._variables[name] + word.removeprefix(name)

    def _name_in(self, parent: Plugin, element: Element, category: str) -> str:
        name = self._name(self._text(element, "name", category))
        return f"{name} {len(parent.values)}" if name in parent else name

    def _name(self, name: str) -> str:
        return CAPITALS.sub(lambda match: f"_{match[0].lower()}", name) if self._is_camel_case else name

    def _place(self, element: Element) -> str:
        return f"{self._prefix}line {element.line}"


def split_numbers(text: str) -> Floats:
    """Commas and spaces separate them, and colons the wavelengths of a spectrum from its values."""
    return parse_numbers(text.replace(",", " ").replace(":", " ").split())
