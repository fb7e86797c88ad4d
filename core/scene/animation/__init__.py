"""Animation: keys, tracks and clips, and the scene that they give at a time.

`scene.at(seconds, animation=None, shutter=0)` gives a frozen `Scene` in that pose. It keeps every object that
has not changed, so `Renderer.update` uploads only the others. `scene.clips` lists the clips to choose from,
`scene.duration(animation)` says how long all that plays lasts, and `scene.with_looping` sets a clip to loop.

A scene has clips of two origins:

- A model brings its own, in a `Rig`. One of them plays, under the placement of the model's node. A model that
  lacks the chosen clip plays its first.
- `Document.own_clips` are the user's. All of them play, together with the chosen one. Their tracks name nodes
  by their `Id`, and a track whose node is gone does nothing:

      slide = Track("node", id, "translation", Keys([0, 2], [(0, 0, 0), (1, 0, 0)]))
      turn = Track("camera", 0, "orbit", Keys([0, 8], [0, 360]))
      clips = Clip("keys", (slide,)), Clip("turntable", (turn,), loops=True)
      scene = scene.with_document(scene.current_document().with_clips(clips))

  `Track` lists what can have keys.

Edit and save the scene at rest, and give the renderer what `at` makes of it. That has a `Moment`, which tells
the time and the node of each object and light, and `at_rest()` leads back.

- `keys` interpolates, and `clip` has tracks and clips.
- `flipbook` replaces what cannot be interpolated, and `instance_keys` moves particles.
- `rig` is a model's own tree of nodes, and what binds its parts to them.
- `fields` gives materials, lights and cameras the values of their tracks.
- `playing` poses a document.
"""

from core.scene.animation.clip import Clip, Track
from core.scene.animation.flipbook import EnvironmentAnimation, Flipbook, LazyPage
from core.scene.animation.instance_keys import InstanceFrame, InstanceKeys
from core.scene.animation.keys import Interpolation, Keys
from core.scene.animation.rig import Binding, ModelAnimation, Rig, RiggedParts, Skin

__all__ = [
    "Binding",
    "Clip",
    "EnvironmentAnimation",
    "Flipbook",
    "InstanceFrame",
    "InstanceKeys",
    "Interpolation",
    "Keys",
    "LazyPage",
    "ModelAnimation",
    "Rig",
    "RiggedParts",
    "Skin",
    "Track",
]
