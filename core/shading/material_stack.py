"""A stack of materials in 128 bits: the solids, or the media, that a path is inside.

Only the materials that enclose something have a code, and an entry is just wide enough for the scene's codes.
So the stack is as cheap to carry as four indices, yet holds 32 entries in a scene with up to 15 such
materials, and 16 with up to 255.
"""

from core.device import Array, Record, func
from core.device.language import cast, u32, uvec4

AIR = -1  # In place of a material: the top of an empty stack.
WORD_BITS = 32
STACK_BITS = 4 * WORD_BITS


class StackCodes(Record):
    """The codes of one scene's materials. They count from 1, since 0 marks an unused entry."""

    of_material: Array[u32]
    materials: Array[int]  # For each code. That of 0 is `AIR`.
    width: u32  # The bits of one entry.

    @property
    def capacity(self) -> int:
        """The entries that a stack is sure to hold, on the host."""
        return STACK_BITS // self.width


class MaterialStack(Record):
    """A shift register, whose top entry is in the lowest bits of x. `zero()` is an empty one."""

    words: uvec4

    @func
    def is_empty(self) -> bool:
        return self.words.x == 0

    @func
    def top(self, codes: StackCodes) -> int:
        """Give the material that was entered last, or `AIR`."""
        return codes.materials[self._top_code(codes)]

    @func
    def push(self, material: int, codes: StackCodes) -> None:
        """Changes the stack by putting a material on top."""
        self._push_code(codes.of_material[material], codes)

    @func
    def pop(self, codes: StackCodes) -> int:
        """Changes the stack by taking off its top, and returns that."""
        return codes.materials[self._pop_code(codes)]

    @func
    def remove(self, material: int, codes: StackCodes) -> bool:
        """Changes the stack by taking out its topmost entry for a material. Returns whether it had one."""
        wanted = codes.of_material[material]
        above = MaterialStack.zero()
        rest = self
        while not rest.is_empty() and rest._top_code(codes) != wanted:
            above._push_code(rest._pop_code(codes), codes)

        is_found = not rest.is_empty()
        if is_found:
            rest._pop_code(codes)
            while not above.is_empty():
                rest._push_code(above._pop_code(codes), codes)
            self.words = rest.words
        return is_found

    @func
    def cross(self, material: int, enters: bool, codes: StackCodes) -> None:
        """Changes the stack by entering or leaving an object of that material."""
        if enters:
            self.push(material, codes)
        else:
            self.remove(material, codes)

    @func
    def _top_code(self, codes: StackCodes) -> u32:
        one: u32 = cast(1, u32)
        return self.words.x & ((one << codes.width) - one)

    @func
    def _push_code(self, code: u32, codes: StackCodes) -> None:
        """A full stack takes no more. Only open surfaces, which can be entered without end, fill one."""
        carries = self.words >> (WORD_BITS - codes.width)
        if carries.w == 0:
            self.words = self.words << codes.width | uvec4(code, carries.xyz)

    @func
    def _pop_code(self, codes: StackCodes) -> u32:
        code = self._top_code(codes)
        carries = self.words << (WORD_BITS - codes.width)
        self.words = self.words >> codes.width | uvec4(carries.y, carries.z, carries.w, 0)
        return code
