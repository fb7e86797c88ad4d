"""A stack that belongs to one thread."""

from core.device.compiler import func
from core.device.intrinsics import new_stack, stack_read, stack_write
from core.device.language import u64
from core.device.record import Record


class Stack(Record):
    """Holds up to `STACK_CAPACITY` integers. Its user must know that this is enough."""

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
