"""What is the same for all the paths of one bounce."""

from core.device import Record, func
from core.device.language import select, uvec4, vec3, vec4
from core.device.math import TINY, largest
from core.integrator.state.path import Path
from core.integrator.state.path_state import InteriorState, PathState
from core.integrator.state.wave import Wave, dimension
from core.scene.features import SceneFeatures
from core.shading.world import World

DIRECT_SEGMENTS = 2  # From the camera to a surface, and from there to a light.


class Bounce(Record):
    """The number of a bounce, and the settings that shading reads. Changing them compiles nothing."""

    index: int  # From 0, for camera rays.
    depth: int  # The most segments that a path may have.
    glass_depth: int  # It may have one more for each bounce at glass, up to this many.
    nee: bool
    caustics: bool  # Whether solid panes let shadow rays through, and nearly smooth lobes count as specular.
    photons_per_gather: float  # As MIS takes it. With 0, paths keep all the caustics that they find.
    roulette: bool
    clamp: float  # The most that one contribution of indirect light may be.
    transparent: bool  # Whether the camera sees no environment.

    @func
    def segments(self, interior: InteriorState) -> int:
        """The path's length from the camera to its new vertex. Passing straight through adds nothing."""
        return self.index + 1 - interior.pass_throughs

    @func
    def clamped(self, contribution: vec3, segments: int) -> vec3:
        """Scale down a firefly that has taken that many segments, and keep its colour."""
        is_firefly = segments > DIRECT_SEGMENTS and largest(contribution) > self.clamp
        return select(
            is_firefly, contribution * (self.clamp / max(largest(contribution), TINY)), contribution
        )


class ShadeContext(Record):
    """The argument through which a stage reaches the scene, the paths' state and their random numbers."""

    world: World
    state: PathState
    wave: Wave
    bounce: Bounce

    @property
    def features(self) -> SceneFeatures:
        return self.world.features

    @func
    def random_bits(self, path: Path, purpose: int) -> uvec4:
        """Four random words of this bounce. `purpose` is one of the dimensions in `wave.py`."""
        return self.wave.sampler(path.id).bits(dimension(purpose, self.bounce.index))

    @func
    def random_uniform(self, path: Path, purpose: int) -> vec4:
        """Give what `random_bits` does as four numbers from 0 up to 1."""
        return self.wave.sampler(path.id).uniform(dimension(purpose, self.bounce.index))
