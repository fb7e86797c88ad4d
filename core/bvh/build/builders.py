"""Building a scene's BVHs: a bottom-level one for each shared mesh, and a top-level one for the world.

Refining H-PLOC's tree about doubles the build and saves up to a tenth of a sample, so it is the default.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from numpy.typing import ArrayLike

from core.bvh.build import splitting
from core.bvh.build.binary_tree import BinaryNode, BinaryTree
from core.bvh.build.collapse import collapse, max_nodes
from core.bvh.build.cuts import Cuts
from core.bvh.build.hploc import build_hploc
from core.bvh.build.lbvh import build_balanced, build_lbvh
from core.bvh.build.members import Members
from core.bvh.build.ploc import build_ploc
from core.bvh.build.ploc_plus_plus import build_ploc_plus_plus
from core.bvh.build.quality import sah_cost
from core.bvh.build.reinsertion import reinsert
from core.bvh.wide_tree import Item, WideNode, WideTree
from core.device.backend import driver
from core.device.compile_jobs import CompileJob, missing_kernels
from core.device.compile_time import work_clock
from core.device.layout import size_of
from core.errors import SceneError

BUILDERS: dict[str, Callable[[BinaryTree], None]] = {
    "lbvh": build_lbvh,
    "ploc": build_ploc,
    "ploc++": build_ploc_plus_plus,
    "hploc": build_hploc,
}
REFINED = "refined"  # H-PLOC, with triangle splitting before it and reinsertion after it.

_warmed_up: set[tuple[str, tuple[object, ...]]] = set()  # The builders whose kernels are compiled.


@dataclass(frozen=True)
class Bvh:
    tree: WideTree
    levels: int = 1
    build_ms: float = 0.0  # From primitives on the device to wide nodes, without compiling.
    sah_cost: float = 0.0


def max_leaves(members: int, builder: str) -> int:
    return members + math.ceil(splitting.BUDGET * members) * (builder == REFINED)


def tree_bytes(members: int, builder: str) -> int:
    """Give a close upper bound on a finished tree's device memory."""
    leaves = max_leaves(members, builder)
    return max_nodes(leaves) * size_of(WideNode) + leaves * size_of(Item)


def build_bytes(members: int, builder: str) -> int:
    """Give the most that a build holds beside the finished tree: the binary tree and the listing."""
    owner = size_of(int) * (builder == REFINED)
    return max_leaves(members, builder) * (2 * size_of(BinaryNode, int) + size_of(int) + owner)


def refined_kernels(instanced: bool) -> list[CompileJob]:
    """List those that are yet to be compiled, beginning with the ones that a build needs last."""
    steps = sah_cost, collapse, Cuts, reinsert, build_hploc, splitting.split, Members
    return [job for step in steps for job in missing_kernels(step.__module__, instanced)]


def build_bvh(members: Members, builder: str, max_levels: int, instance_costs: ArrayLike = ()) -> Bvh:
    """Build a tree and time that. `instance_costs` has the SAH cost of each instance's own tree."""
    if members.primitives + members.instances == 0:
        return Bvh(WideTree.without_items())
    build = _build_refined if builder == REFINED else partial(_build, builder=builder)

    # Compile the kernels on a small input first, or that would blur the time.
    if (builder, members.variant) not in _warmed_up:
        few = Members(
            members.geometry, members.first, min(members.primitives, 256), min(members.instances, 256)
        )
        build(few, max_levels)
        _warmed_up.add((builder, members.variant))

    driver().synchronize()
    start = work_clock()
    binary, wide, levels = build(members, max_levels)
    driver().synchronize()
    seconds = work_clock() - start
    return Bvh(wide, levels, 1e3 * seconds, sah_cost(binary, instance_costs))


def _build(members: Members, max_levels: int, builder: str) -> tuple[BinaryTree, WideTree, int]:
    """Build and collapse a tree. If it is too deep for traversal's stack, a plainer builder takes over.

    Only shapes within shapes within shapes cause that. The last builder needs just a level for each bit of
    the number of members.
    """
    binary = members.leaves()
    for build in dict.fromkeys((BUILDERS[builder], build_lbvh, build_balanced)):
        build(binary)
        if collapsed := collapse(binary, members.primitives, max_levels):
            return binary, WideTree(collapsed.nodes, members.items(collapsed.listing)), collapsed.levels
    raise SceneError(f"the scene's BVH is more than {max_levels} levels deep")


def _build_refined(members: Members, max_levels: int) -> tuple[BinaryTree, WideTree, int]:
    """Split, build, reinsert and collapse. That deepens a tree, so a plain one may have to take its place."""
    references = splitting.split(splitting.UnsplitLeaves(members.leaves(), members))
    build_hploc(references.tree)
    reinsert(references.tree)
    if collapsed := collapse(references.tree, references.tree.leaf_count - members.instances, max_levels):
        references.restore_owners(collapsed.listing)
        return references.tree, WideTree(collapsed.nodes, members.items(collapsed.listing)), collapsed.levels
    del references  # To make room.
    return _build(members, max_levels, "hploc")
