"""Small rigged scenes, for the tests of rendering."""

from dataclasses import replace

import numpy as np

from core.formats.models import generated_model
from core.scene.animation import Binding, Clip, Keys, ModelAnimation, Rig, RiggedParts, Skin, Track
from core.scene.deformation import Deformer, Influences
from core.scene.document import Group, Node

BASE, TIP, CARRIER = range(3)  # The nodes of the rig. The first two are the joints of its skin.
SKIN = Skin(np.array([BASE, TIP]), np.tile(np.eye(4), (2, 1, 1)))


def track(node, name, start, end):
    return Track("node", node, name, Keys([0, 1], [start, end]))


def deformer_of(mesh, tip_weights=None, target=None):
    influences = None
    if tip_weights is not None:
        weights = np.float32(np.c_[1 - tip_weights, tip_weights])
        influences = Influences(np.tile([0, 1], (len(weights), 1)), weights)
    targets = None if target is None else np.float32(target)[None]
    return Deformer(np.float32(mesh.positions), mesh.normals, mesh.tangents, influences, targets)


def with_rig(scene, tracks, deformers, carried=()):
    """Give the scene with its objects as one model. Some have `deformers`, and some are `carried`."""
    rig = Rig(parents=np.full(3, -1), transforms=np.tile(np.eye(4), (3, 1, 1)), clips=(Clip("clip", tracks),))
    bindings = [
        Binding(rig, CARRIER, placed.transform) if index in carried else None
        for index, placed in enumerate(scene.objects)
    ]
    for index, deformer in deformers.items():
        bindings[index] = replace(
            bindings[index] or Binding(rig, BASE, offset=None),
            deformer=deformer,
            skin=SKIN if deformer.influences else None,
            weights=np.zeros(deformer.target_count),
        )
    parts = RiggedParts([*scene.objects, *scene.lights], ModelAnimation(rig=rig, objects=bindings))
    model = generated_model(parts, None)
    root = Node("rigged", Group(model=model))
    return scene.with_document(scene.document.with_only([root, *model.below(root.id)]))


def as_still(scene):
    """Build a scene without any animation, in the pose of this one."""
    objects = [replace(placed, shape=placed.posed_shape, pose=None, moves=False) for placed in scene.objects]
    return replace(scene, objects=objects, moment=None, document=type(scene.document)())
