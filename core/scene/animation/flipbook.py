"""Animation by replacement, of what cannot be interpolated, such as a mesh whose topology changes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from core.scene.animation.keys import Keys
from core.scene.environment import Environment, EnvironmentMap


class LazyPage(ABC):
    """A page that is costly to make, and so is made only when it shows."""

    @abstractmethod
    def value(self) -> Any:
        """Give the very same mesh or image as last time if it can, so that a renderer keeps that."""


@dataclass(frozen=True, eq=False)
class Flipbook:
    """The values that a field takes in turn. Each holds until the next."""

    field: str  # An object's "shape", a field of its material, or the "environment".
    pages: tuple[Any, ...]  # An object does not show while its shape is None.
    numbers: Keys  # Of the page that shows, in steps.

    def at(self, own_time: float) -> Any:
        page = self.pages[int(self.numbers.at(own_time))]
        return page.value() if isinstance(page, LazyPage) else page


@dataclass(frozen=True, eq=False)
class EnvironmentAnimation:
    """A scene's environment follows a model's if it is that model's at rest, as its view does a camera."""

    rest: Environment
    flipbook: Flipbook

    def applied_to(self, environment: Environment, own_time: float) -> Environment:
        if _as_saved(environment) != _as_saved(self.rest):
            return environment
        page: Environment = self.flipbook.at(own_time)
        return page


def _as_saved(environment: Environment) -> tuple[object, ...]:
    """A scene file and its model each read the image for themselves."""
    source = environment.source
    name = source.file if isinstance(source, EnvironmentMap) else source
    return name, environment.strength, environment.rotation
