"""Checks parsed JSON against pydantic models, and words the first problem for the file's author."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, GetCoreSchemaHandler, ValidationError
from pydantic_core import CoreSchema, ErrorDetails

from core.errors import SceneError
from core.scene.checks import LARGEST, snap_to_range
from core.scene.lights import MAX_SUN_ANGLE
from core.scene.links import ALL_GROUPS, GROUPS
from core.scene.temperature import TEMPERATURES

Model = TypeVar("Model", bound=BaseModel)


def _whole_float_to_int(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unsigned_with_group_0(mask: int) -> int:
    """Blender's integers have 32 bits with a sign, so there a mask with the last group is negative."""
    return (mask % (1 << GROUPS)) | 1


@dataclass(frozen=True)
class Within:
    """The range of a `Number`. One that an exporter's float32 has left just outside becomes the end."""

    low: float
    high: float

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        limits = Field(ge=self.low, le=self.high)
        return handler.generate_schema(Annotated[Number, limits, BeforeValidator(self._snapped)])

    def _snapped(self, value: Any) -> Any:
        return snap_to_range(value, self.low, self.high) if isinstance(value, float) else value


# Strict, or `true` would count as 1. JSON has one kind of number, so 800.0 is still a whole one.
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-LARGEST, le=LARGEST)]
Whole = Annotated[int, Field(strict=True), BeforeValidator(_whole_float_to_int)]
NonNegative = Annotated[Number, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
Triple = tuple[Number, Number, Number]
Channel = Annotated[Number, Within(0, LARGEST)]
Rgb = tuple[Channel, Channel, Channel]
Kelvin = Annotated[Number, Within(*TEMPERATURES)]
SunAngle = Annotated[Number, Within(0, MAX_SUN_ANGLE)]
LightGroup = Annotated[Whole, Field(ge=0, le=GROUPS - 1)]
LightMask = Annotated[
    Whole, Field(ge=-(2 ** (GROUPS - 1)), le=ALL_GROUPS), AfterValidator(_unsigned_with_group_0)
]

# What a value must be, by pydantic's name for the error. Its own messages speak of Python's types.
REQUIREMENTS = {
    "dict_type": "an object, {{...}}",
    "model_type": "an object, {{...}}",
    "dataclass_type": "an object, {{...}}",
    "list_type": "a list, [...]",
    "tuple_type": "a list, [...]",
    "too_short": "a list of at least {min_length}",
    "too_long": "a list of at most {max_length}",
    "string_type": "text in quotes",
    "float_type": "a number",
    "float_parsing": "a number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "int_parsing_size": "a whole number of fewer digits",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "finite_number": "a finite number",
    "greater_than": "above {gt:.10g}",
    "greater_than_equal": "at least {ge:.10g}",
    "less_than": "below {lt:.10g}",
    "less_than_equal": "at most {le:.10g}",
    "literal_error": "{expected}",
}


def validate(model: type[Model], value: Any, *place: str | int) -> Model:
    """`value` as a `model`. `place` is the way to it from the top of its file."""
    try:
        return model.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SceneError(f"{format_place((*place, *problem['loc']))}: {_explain(problem)}") from error


def format_place(steps: Iterable[str | int]) -> str:
    """("Objects", 2, "SCALE") reads Objects[2].SCALE."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")


def excerpt(value: Any) -> str:
    """A value as its file spells it, cut short enough for a message."""
    pieces = json.JSONEncoder(ensure_ascii=False).iterencode(value)  # Lazy, since it may be huge or deep.
    text = "".join(islice(pieces, 41))
    return text if len(text) <= 40 else text[:40] + "..."


def _explain(problem: ErrorDetails) -> str:
    kind, context = problem["type"], problem.get("ctx", {})
    if kind == "missing":
        return "is missing"
    if kind == "string_unicode":
        return "must not hold half of a surrogate pair, which is no character"
    if kind in REQUIREMENTS:
        return f"must be {REQUIREMENTS[kind].format(**context)}, not {excerpt(problem['input'])}"
    return str(context.get("error", problem["msg"]))
