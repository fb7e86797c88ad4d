"""Choosing a builder, and measuring what it makes."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from core.bvh.binary_tree import BinaryTree
from core.bvh.collapse import collapse
from core.bvh.geometry import Geometry
from core.bvh.lbvh import build_lbvh
from core.bvh.quality import sah_cost
from core.bvh.wide_tree import WideTree
from core.device.backend import driver
from core.device.compiler import compile_seconds

BUILDERS: dict[str, Callable[[Geometry], BinaryTree]] = {"lbvh": build_lbvh}


@dataclass(frozen=True)
class Bvh:
    tree: WideTree
    build_ms: float = 0.0  # From primitives on the device to wide nodes, without compiling.
    sah_cost: float = 0.0


def build_bvh(geometry: Geometry, builder: str) -> Bvh:
    """The builder `none` gives an empty tree, and leaves all primitives to brute force."""
    if builder == "none" or len(geometry.primitives) == 0:
        return Bvh(WideTree.without_nodes())
    driver().synchronize()
    compiled, start = compile_seconds(), time.perf_counter()
    binary = BUILDERS[builder](geometry)
    tree = collapse(binary)
    driver().synchronize()
    seconds = time.perf_counter() - start - (compile_seconds() - compiled)
    return Bvh(tree, 1e3 * seconds, sah_cost(binary))
