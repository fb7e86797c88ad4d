"""From the parts that an importer or a generator gives to a `Model`: a tree of nodes with useful names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.formats.hierarchy import Holders, ModelNode
from core.formats.import_options import ImportOptions
from core.formats.importers import Importer, tinted_lights, to_scene_space
from core.scene import Light, Material, SceneObject
from core.scene.animation import ModelAnimation, RiggedParts
from core.scene.arrays import Floats
from core.scene.document import IDENTITY, Group, Id, Model, Node, Part
from core.scene.transforms import is_invertible

BY_INDEX = re.compile(r"node [0-9]+\Z")  # What importers call the parts of a node without a name.


def read_model(importer: Importer, options: ImportOptions, override: Material | None = None) -> Model:
    """Give all that a file draws, in metres and with +y up."""
    space = to_scene_space(importer, options)
    objects = importer.objects(space, override, options)
    lights = tinted_lights(importer, space, options)
    animation = importer.animation(objects, space, override, options)
    if animation and (kelvin := options.light_temperature):
        dormant = [
            (replace(part, temperature=kelvin) if isinstance(part, Light) else part, binding)
            for part, binding in animation.dormant
        ]
        animation = replace(animation, dormant=dormant)
    return Model(
        nodes=bound(model_nodes(objects, lights, importer.holders(), space), animation),
        animation=animation,
        variants=tuple(importer.variants),
        files=tuple(file.absolute() for file in importer.files),
    )


def generated_model(parts: Sequence[Part], override: Material | None) -> Model:
    objects = [part for part in parts if isinstance(part, SceneObject)]
    if override:
        objects = [replace(part, material=override) for part in objects]
    lights = [part for part in parts if isinstance(part, Light)]
    animation = parts.animation if isinstance(parts, RiggedParts) else None
    return Model(
        nodes=bound(model_nodes(objects, lights, Holders(), IDENTITY), animation), animation=animation
    )


def bound(nodes: tuple[Node, ...], animation: ModelAnimation | None) -> tuple[Node, ...]:
    """Give each leaf its binding. The leaves are the objects and then the lights, in their order."""
    if animation is None:
        return nodes
    bindings = iter([*animation.objects, *animation.lights])
    return tuple(
        n if isinstance(n.content, Group) else replace(n, binding=next(bindings, None)) for n in nodes
    )


def model_nodes(
    objects: Sequence[SceneObject], lights: Sequence[Light], holders: Holders, space: Floats
) -> tuple[Node, ...]:
    """Make a leaf of each part, in their order, and a group of each of the file's nodes that needs one."""
    if any(holders.objects):
        object_holders = holders.objects
    else:
        object_holders = _runs(objects)
        space = IDENTITY
    light_holders = holders.lights or [None] * len(lights)
    held: list[tuple[Part, ModelNode | None]] = [
        *zip(objects, object_holders, strict=True),
        *zip(lights, light_holders, strict=True),
    ]

    # Count what each of the file's nodes holds. Those with nothing below them are never met.
    sizes: Counter[ModelNode | None] = Counter()
    for _, holder in held:
        sizes[holder] += 1
        while holder and sizes[holder] == 1:
            holder = holder.parent
            sizes[holder] += 1

    nodes: list[Node] = []
    groups: dict[ModelNode | None, Id | None] = {None: None}
    for part, holder in held:
        # A node that holds just one part is that part's leaf.
        is_alone = holder is not None and sizes[holder] == 1
        name = _leaf_name(part, holder, is_alone)
        parent = holder.parent if holder and is_alone else holder

        # Make the groups above it that are still missing. One with no name and no siblings adds nothing.
        for missing in _missing(parent, groups):
            if missing.name or sizes[missing.parent] > 1:
                group = Group(pivot=_pivot(space @ missing.transform))
                nodes.append(Node(missing.name or f"{name} group", group, groups[missing.parent]))
                groups[missing] = nodes[-1].id
            else:
                groups[missing] = groups[missing.parent]
        nodes.append(Node(name, part, groups[parent]))
    return tuple(nodes)


def _runs(objects: Sequence[SceneObject]) -> list[ModelNode | None]:
    """Without a tree, objects that follow each other with one name and one transform are of one node."""
    holders: list[ModelNode | None] = [None] * len(objects)
    for index in range(1, len(objects)):
        last, this = objects[index - 1], objects[index]
        if this.name and this.name == last.name and this.transform.tobytes() == last.transform.tobytes():
            holders[index] = holders[index - 1] or ModelNode(this.name, None, this.transform)
            holders[index - 1] = holders[index]
    return holders


def _missing(node: ModelNode | None, made: dict[ModelNode | None, Id | None]) -> list[ModelNode]:
    """List the node and those above it that are not yet made, from the top down."""
    missing = []
    while node and node not in made:
        missing.append(node)
        node = node.parent
    return missing[::-1]


def _leaf_name(part: Part, holder: ModelNode | None, is_alone: bool) -> str:
    """The parts of one node differ by their materials, and a material names a part that has no name."""
    own = holder.name if holder else part.name
    if isinstance(part, Light):
        return own or (f"{part.kind} light" if BY_INDEX.match(part.name) else part.name)
    if own and (is_alone or holder is None):
        return own
    return part.material.name or own or part.name


def _pivot(transform: Floats) -> Floats:
    """A node that is scaled to nothing has no axes."""
    return transform if np.isfinite(transform).all() and is_invertible(transform) else IDENTITY
