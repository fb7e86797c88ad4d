"""What the device code of an OptiX program can ask of OptiX. A hit is the one that it was called for."""

from collections.abc import Sequence
from itertools import count
from typing import Any, TypeVar

from core.device import layout
from core.device.bitcode import OPTIX_BITCODE
from core.device.intrinsics import call_bitcode
from core.device.language import u32, u64, vec3
from core.device.record import Record

Payload = TypeVar("Payload", bound=Record)

PAYLOAD_WORDS = 7  # As in intrinsics.ll.

# The flags of a ray.
ENFORCE_ANY_HIT = 1 << 1
TERMINATE_ON_FIRST_HIT = 1 << 2
DISABLE_CLOSEST_HIT = 1 << 3


def launch_index() -> int:
    index: int = _call("launch_index", [], [int])[0]
    return index


def trace(tree: u64, origin: vec3, direction: vec3, t_max: float, flags: int, payload: Payload) -> Payload:
    """Trace a ray from t = 0, and give its payload as the programs have left it."""
    ray = [(float, layout.from_words(float, iter([word]))) for word in _words(origin) + _words(direction)]
    words = [(u32, word) for word in layout.to_words(type(payload), payload)]
    results = _call("trace", [(u64, tree), *ray, (float, t_max), (int, flags), *words], [u32] * PAYLOAD_WORDS)
    left: Payload = layout.from_words(type(payload), iter(results))
    return left


def get_payload(kind: type[Payload]) -> Payload:
    words = (_call("get_payload", [(int, index)], [u32])[0] for index in count())
    payload: Payload = layout.from_words(kind, words)
    return payload


def set_payload(payload: Record) -> None:
    for index, word in enumerate(layout.to_words(type(payload), payload)):
        _call("set_payload", [(int, index), (u32, word)])


def primitive() -> int:
    index: int = _call("primitive", [], [int])[0]
    return index


def instance_id() -> int:
    number: int = _call("instance", [], [int])[0]
    return number


def distance() -> float:
    """Give the hit's t."""
    t: float = _call("distance", [], [float])[0]
    return t


def barycentrics() -> list[float]:
    """Give the weights of a triangle's second and third vertices."""
    return _call("barycentrics", [], [float, float])


def ignore_intersection() -> None:
    """End an any-hit program, and let the ray go on past its hit."""
    _call("ignore_intersection", [])


def report_intersection(t: float) -> None:
    """Offer a hit from an intersection program."""
    _call("report_intersection", [(float, t)])


def _words(vector: vec3) -> list[Any]:
    return layout.to_words(vec3, vector)


def _call(name: str, inputs: Sequence[tuple[Any, Any]], outputs: Sequence[Any] = ()) -> list[Any]:
    return call_bitcode(OPTIX_BITCODE, f"optix_{name}", inputs, outputs)
