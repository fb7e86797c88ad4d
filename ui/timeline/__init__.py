"""Playing and making animation in the window. Start at `timeline.py`.

- `player` runs the clock, and `keyframe_editor` makes camera moves and keys. Neither needs a window.
- `scrubber` is the ruler with its keys, and `dialogs` asks what a move or a video needs.
"""
