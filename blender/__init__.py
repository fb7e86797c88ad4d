"""Open in Wavelight, an add-on that runs in Blender's Python, and so imports nothing of Wavelight's.

Only `operators`, `export` and `staging` import `bpy`. The other modules read attributes of whatever they are
given, so they are tested without Blender.
"""


def register() -> None:
    from . import operators

    operators.register()


def unregister() -> None:
    from . import operators

    operators.unregister()
