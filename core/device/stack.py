"""A stack that belongs to one thread."""

from core.device import simd
from core.device.array import Array
from core.device.compiler import func
from core.device.intrinsics import ABSENT, STACK_CAPACITY, new_stack, new_stacks, stack_read, stack_write
from core.device.language import ivec4, select, static, u64
from core.device.record import Record

Integers = Array[int]
SORTING_NETWORK = ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2))


class Stack(Record):
    """A stack of up to `STACK_CAPACITY` integers. Nothing checks for overflow."""

    entries: u64
    size: int

    @staticmethod
    @func
    def empty() -> "Stack":
        return Stack(new_stack(), 0)

    @func
    def push(self, value: int) -> None:
        stack_write(self.entries, self.size, value)
        self.size += 1

    @func
    def pop(self) -> int:
        self.size -= 1
        return stack_read(self.entries, self.size)

    def take_least(self, values: ivec4, keys: ivec4) -> int:
        """Push the values whose key is not `ABSENT`, by falling key, and then pop. Needs room for all four.

        Keys are not negative, and their lowest two bits may be ignored.
        """
        return self._sort_as_vector(values, keys) if simd.is_used() else self._sort(values, keys)

    def take_any(self, values: ivec4, keys: ivec4) -> int:
        """Do as `take_least` does, in any order. A CPU still sorts, which beats a branch for each value."""
        return self._sort_as_vector(values, keys) if simd.is_used() else self._push_unsorted(values, keys)

    @func
    def take_if(self, condition: bool, value: int) -> int:
        """Give the value if the condition holds, and else pop. Needs room for it, to spare a CPU a branch."""
        if static(simd.is_used()):
            stack_write(self.entries, self.size, value)
            self.size += int(condition)
            value = self.pop()
        elif not condition:
            value = self.pop()
        return value

    @func
    def _sort_as_vector(self, values: ivec4, keys: ivec4) -> int:
        self.size += simd.stack_write_sorted(self.entries, self.size, values, keys)
        return self.pop()

    @func
    def _sort(self, values: ivec4, keys: ivec4) -> int:
        taken = 0
        if min(keys.x, keys.y, keys.z, keys.w) == ABSENT:  # The values then need not even be loaded.
            taken = self.pop()
        else:
            for i, j in static(SORTING_NETWORK):
                swap = keys[j] < keys[i]
                values[i], values[j] = select(swap, values[j], values[i]), select(swap, values[i], values[j])
                keys[i], keys[j] = min(keys[i], keys[j]), max(keys[i], keys[j])
            for slot in static((3, 2, 1)):
                if keys[slot] != ABSENT:
                    self.push(values[slot])
            taken = values[0]
        return taken

    @func
    def _push_unsorted(self, values: ivec4, keys: ivec4) -> int:
        taken = values[0]
        found = keys[0] != ABSENT
        for slot in static((1, 2, 3)):
            if keys[slot] != ABSENT:
                if found:
                    self.push(taken)
                taken = values[slot]
                found = True
        if not found:
            taken = self.pop()
        return taken


class Stacks(Record):
    """A stack for each of a CPU thread's `simd.LANES`."""

    entries: Array[int]
    sizes: Array[int]

    @staticmethod
    @func
    def empty() -> "Stacks":
        stacks = Stacks(Integers(new_stacks()), Integers.local(simd.LANES))
        for lane in range(simd.LANES):
            stacks.sizes[lane] = 0
        return stacks

    @func
    def restart(self, lane: int, value: int) -> None:
        """Leave just that value on a lane's stack."""
        self.entries[lane * STACK_CAPACITY] = value
        self.sizes[lane] = 1

    @func
    def load(self, lane: int) -> Stack:
        return Stack(self.entries.from_(lane * STACK_CAPACITY).address, self.sizes[lane])

    @func
    def store(self, lane: int, stack: Stack) -> None:
        self.sizes[lane] = stack.size
