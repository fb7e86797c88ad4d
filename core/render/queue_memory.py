"""The queues' share of the memory budget, out of which photons, guiding, passes and OptiX reserve theirs."""

from core.budget import sizes
from core.budget.plan import MemoryPlan
from core.errors import OutOfDeviceMemoryError
from core.integrator.integrator import Integrator

PHOTON_OWNERS = ("casters", "photons")
GUIDING_OWNERS = ("guiding", "training")  # What is learnt, and the log of a wave.


class QueueMemory:
    """It holds the integrator, whose queues are as large as the reservations leave room for."""

    def __init__(self, paths_that_fit: float, optix_bytes: int) -> None:
        self.integrator = Integrator(1)
        self.paths_that_fit = paths_that_fit  # If nothing is reserved.
        self.reserved = {"optix": optix_bytes}  # In bytes, by owner.

    @property
    def reserved_bytes(self) -> int:
        return sum(self.reserved.values())

    @property
    def spare_bytes(self) -> float:
        """The room that the queues have beyond their smallest size, after all that is reserved."""
        return (self.paths_that_fit - sizes.MIN_WAVE) * sizes.PATH - self.reserved_bytes

    def capacity_within(self, wave_limit: int) -> int:
        """Give the most paths that queues may have now."""
        room = max(self._unreserved_paths, min(self.paths_that_fit, sizes.MIN_WAVE))
        return int(min(wave_limit, room))

    def free(self) -> None:
        """Give the queues' room to something else. The next wave gets new ones, as large as then fit."""
        self.integrator = Integrator(1)

    def allocate(self, paths: int, needs: frozenset[str], wave_limit: int) -> int:
        """Give `integrator` queues for that many paths, or as many as fit, and return its capacity."""
        while True:
            limit = self.capacity_within(wave_limit)
            paths = max(min(paths, limit), 1)
            if paths <= self.integrator.capacity <= limit and self.integrator.needs == needs:
                return self.integrator.capacity
            self.free()
            try:
                self.integrator = Integrator(paths, needs)
            except OutOfDeviceMemoryError:
                if paths <= sizes.MIN_WAVE:
                    raise
                self.paths_that_fit = paths // 2

    def shortfall(self, owner: str, size: int, plan: MemoryPlan) -> float:
        """Count the bytes that the plan lacks for a reservation.

        Images must also leave the least that photons need, or the film could not go on.
        """
        if size <= self.reserved.get(owner, 0):
            return 0
        reserved = {**self.reserved, owner: size}
        of_photons = sum(reserved.get(name, 0) for name in PHOTON_OWNERS)
        owed = 0 if owner in PHOTON_OWNERS else max(plan.photon_bytes - of_photons, 0)
        return max(sum(reserved.values()) + owed - (plan.paths - sizes.MIN_WAVE) * sizes.PATH, 0)

    def reserve(self, owner: str, size: int, plan: MemoryPlan) -> None:
        """Keep that many bytes from the queues, in place of the owner's last. This may free the queues."""
        if self.shortfall(owner, size, plan):
            purpose = "photons" if owner in PHOTON_OWNERS else "extra images"
            wanted = f"{size / sizes.MB:,.0f} MB of {purpose}"
            raise OutOfDeviceMemoryError(f"the memory budget has no room for {wanted}")
        has_grown = size > self.reserved.get(owner, 0)
        self.reserved[owner] = size
        if has_grown and self.integrator.capacity > self._unreserved_paths:
            self.free()

    @property
    def _unreserved_paths(self) -> float:
        return self.paths_that_fit - self.reserved_bytes / sizes.PATH
