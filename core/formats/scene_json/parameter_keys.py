"""The keys that follow from the declared parameters of a material or a medium."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, GetCoreSchemaHandler, create_model
from pydantic_core import CoreSchema

from core.formats.scene_json.choices import AnyCase
from core.formats.scene_json.entry import Entry, Switch
from core.formats.validation import NonNegative, Number, Positive, Rgb, Within
from core.scene import parameters
from core.scene.parameters import Parameter

AnyEntry = TypeVar("AnyEntry", bound=Entry)
Keys = dict[str, tuple[Any, Any]]  # The type and the default, by the name of the field.


def _thrice_if_number(value: Any) -> Any:
    return (value,) * 3 if isinstance(value, int | float) else value


def _infinite_if_none(distance: float | None) -> float:
    return math.inf if distance is None else distance


RgbOrGrey = Annotated[Rgb, BeforeValidator(_thrice_if_number, json_schema_input_type=NonNegative | Rgb)]


@dataclass(frozen=True)
class Declared:
    """Annotates a key that is written by hand, so that it takes the values that its parameter does."""

    parameter: Parameter

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return handler.generate_schema(_type_of(self.parameter.kind))


def declared_keys(declared: Mapping[str, Parameter]) -> Keys:
    return {name: (Annotated[Any, Declared(p)], p.default) for name, p in declared.items()}


def with_keys(keys: Keys, *only: str) -> Callable[[type[AnyEntry]], type[AnyEntry]]:
    """A decorator that gives an entry those of the keys that it lacks, or `only` the named ones."""

    def extend(entry: type[AnyEntry]) -> type[AnyEntry]:
        added: dict[str, Any] = {}
        for name in only or keys:
            if name not in entry.model_fields:
                annotation, default = keys[name]
                added[name] = annotation, Field(default, alias=_key_of(name))
        return create_model(entry.__name__, __base__=entry, __module__=entry.__module__, **added)

    return extend


def _key_of(name: str) -> str:
    """A key is its field's name in capitals, but colours are called RGB."""
    if name.startswith("emission"):
        name = name.replace("emission", "emission_color")
    return name.replace("base_color", "color").replace("color", "rgb").upper()


def _type_of(kind: parameters.Kind) -> Any:
    match kind:
        case parameters.Switch():
            return Switch
        case parameters.Choice(words):
            return Annotated[Literal[words], AnyCase]
        case parameters.Real(low):
            return Annotated[Number, Field(ge=low)]
        case parameters.Bounded(low, high):
            return Annotated[Number, Within(low, high)]
        case parameters.Positive():
            return Positive
        case parameters.Distance():
            return Annotated[Positive | None, AfterValidator(_infinite_if_none)]
        case parameters.Pair(low, high):
            number = Annotated[Number, Field(ge=low, le=high)]
            return tuple[number, number]
        case parameters.Rgb(quantity):
            return RgbOrGrey if quantity in ("length", "coefficient") else Rgb
    raise TypeError(f"a scene file has no key for a parameter of the kind {type(kind).__name__}")
