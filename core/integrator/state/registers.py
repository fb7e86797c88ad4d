"""The megakernel's stand-ins for the queues of `queues.py`. They have the same methods, and one slot each."""

from core.bvh.ray import Hit
from core.device import Record, func
from core.integrator.state.light_context import PackedLightContext
from core.integrator.state.path import TERMINATED, LightHit, Path, ShadowRay


class PathRegister(Record):
    path: Path
    context: PackedLightContext

    @staticmethod
    @func
    def empty() -> "PathRegister":
        register = PathRegister.zero()
        register.path.id = TERMINATED
        return register

    def count(self) -> int:
        return 1

    def slot_at(self, position: int) -> int:
        return 0

    def load(self, slot: int) -> Path:
        return self.path

    def prefetch_next_turn(self, slot: int) -> None:
        pass

    def light_context(self, slot: int) -> PackedLightContext:
        return self.context

    @func
    def store(self, slot: int, path: Path) -> None:
        self.path = path

    @func
    def push(self, path: Path, light_context: PackedLightContext, position: int) -> None:
        self.path = path
        self.context = light_context


class HitRegister(Record):
    hit: Hit

    def load(self, slot: int) -> Hit:
        return self.hit

    def prefetch_next_turn(self, slot: int) -> None:
        pass

    @func
    def store(self, slot: int, hit: Hit) -> None:
        self.hit = hit


class LightHitRegister(Record):
    light_hit: LightHit
    length: int

    def count(self) -> int:
        return self.length

    def load(self, slot: int) -> LightHit:
        return self.light_hit

    @func
    def push(self, light_hit: LightHit) -> None:
        self.light_hit = light_hit
        self.length = 1


class ShadowRayRegister(Record):
    ray: ShadowRay
    length: int

    def count(self) -> int:
        return self.length

    def load(self, slot: int) -> ShadowRay:
        return self.ray

    @func
    def store(self, slot: int, ray: ShadowRay) -> None:
        self.ray = ray

    @func
    def push(self, ray: ShadowRay) -> None:
        self.ray = ray
        self.length = 1


class CounterRegister(Record):
    taken: int

    @func
    def take(self) -> int:
        self.taken += 1
        return self.taken - 1


class RegisterQueues(Record):
    """A stand-in for each field of `Queues`."""

    paths: PathRegister
    hits: HitRegister
    next_paths: PathRegister
    light_hits: LightHitRegister
    shadow_rays: ShadowRayRegister
    walks: CounterRegister

    @staticmethod
    @func
    def holding(path: PathRegister) -> "RegisterQueues":
        """All are empty but `paths`."""
        queues = RegisterQueues.zero()
        queues.paths = path
        return queues
