"""The choices that a user has in how models are read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from core.errors import SceneError
from core.scene.checks import check_number

Glass = Literal["solid", "thin"]
GLASSES: tuple[Glass, ...] = get_args(Glass)


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """An importer ignores those that mean nothing in its format."""

    glass: Glass | None = None  # What all glass is, whatever its file says.
    variant: str | None = None  # A named set of materials. A model without that set keeps its own.
    light_scale: float | None = None  # Multiplies point, spot and directional lights.

    def __post_init__(self) -> None:
        if self.glass is not None and self.glass not in GLASSES:
            raise SceneError(f"glass must be {' or '.join(GLASSES)}, not {self.glass!r}")
        if self.light_scale is not None:
            check_number("the light scale", self.light_scale, low=0)

    def as_keys(self) -> dict[str, object]:
        """The keys with which a scene file's `mesh` is read in the same way."""
        return {name.upper(): value for name, value in vars(self).items() if value is not None}

    def check_variant(self, available: Iterable[str]) -> None:
        """Refuse a variant that none of a scene's models has."""
        names = dict.fromkeys(available)
        if self.variant is not None and self.variant not in names:
            choice = f"the variants are {', '.join(map(repr, names))}" if names else "there are none"
            raise SceneError(f"unknown variant {self.variant!r}; {choice}")
