"""The cavern's light groups. The boat's lantern is in group 0, which lights everything."""

from core.scene.links import ALL_GROUPS

GLOW_WORMS, CRYSTALS, MUSHROOMS = 1, 2, 3


def all_but(group: int) -> int:
    """The light mask of an object that this group does not light."""
    return int(ALL_GROUPS) & ~(1 << group)
