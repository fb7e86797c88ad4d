"""Making the user's own clips, which `core.scene.animation` plays.

- `camera_moves` has the turntable, the path through views and the recorded flight. A scene has one at most.
- `keying` gives keys to objects and lights.
- `splines` makes their keys smooth.
"""
