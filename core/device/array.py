"""Arrays in device memory."""

import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.device import intrinsics, layout
from core.device.backend import driver
from core.device.language import u32, u64
from core.device.record import Record

T = TypeVar("T")
U = TypeVar("U")

WIDEST_ACCESS = 16  # Bytes.

_allocated_bytes = 0


def allocated_bytes() -> int:
    """Give the size of all arrays that are alive in this process."""
    return _allocated_bytes


class _Allocation:
    """Device memory that is freed with the last array that refers to it."""

    address = 0  # If allocating fails.

    def __init__(self, size: int) -> None:
        global _allocated_bytes
        self.address = driver().allocate(max(size, 1))
        self._size = size
        _allocated_bytes += size

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        global _allocated_bytes
        if self.address and not is_exiting():
            driver().free(self.address)
            _allocated_bytes -= self._size


class _Storage(Record, Generic[T]):
    """Elements that device code reads and writes by index. Nothing checks the index."""

    address: u64

    if TYPE_CHECKING:
        element: ClassVar[Any]
        element_size: ClassVar[int]
    else:

        @classmethod
        @cache
        def __class_getitem__(cls, element: Any) -> type:
            """Make a real subclass for each element type, since kernels need to know it."""
            if isinstance(element, TypeVar):
                return cls
            name = f"{cls.__name__}[{getattr(element, '__name__', element)}]"
            return type(name, (cls,), {"element": element, "element_size": layout.dtype_of(element).itemsize})

    @property
    def _space(self) -> str:
        return intrinsics.DEVICE

    def __getitem__(self, index: int) -> T:
        """Load an element in as few accesses as its size allows. Those that go unused cost nothing."""
        pieces = self._pieces(layout.variable(u32, index))
        words = (word for address, width in pieces for word in intrinsics.load(address, width, self._space))
        value: T = layout.from_words(self.element, words)
        # Taichi turns `array[index] = x` into `array[index]._assign(x)`.
        vars(value)["_assign"] = partial(self.__setitem__, index)
        return value

    def fields_at(self, index: int, names: Collection[str]) -> T:
        """Load a record that has only these fields, by those accesses of `array[index]` that hold them."""
        pieces = self._pieces(layout.variable(u32, index)) if names else []

        @cache
        def load(piece: int) -> list[u32]:
            return intrinsics.load(*pieces[piece], self._space)

        def words_from(first: int) -> Iterator[u32]:
            width = pieces[0][1]
            return (load(word // width)[word % width] for word in count(first))

        record = self.element
        kinds = {name: kind for name, kind in record.fields.items() if name in names}
        fields = {
            name: layout.from_words(kind, words_from(record.word_of(name))) for name, kind in kinds.items()
        }
        value: T = record.view(fields | {"fields": kinds, "_assign": partial(self.__setitem__, index)})
        return value

    def prefetch_next_turn(self, index: int) -> None:
        """In a kernel's loop at `index`, start fetching the element of this thread's next turn.

        That helps a card with few warps to switch between. A CPU sees such accesses coming by itself.
        """
        if driver().arch == "cuda":
            for address, _ in self._pieces(layout.variable(u32, index + intrinsics.threads())):
                intrinsics.prefetch_to_l2(address)

    def __setitem__(self, index: int, value: T) -> None:
        words = iter(layout.to_words(self.element, value))
        for address, width in self._pieces(layout.variable(u32, index)):
            intrinsics.store(address, [next(words) for _ in range(width)], self._space)

    def atomic_add(self, index: int, amount: int) -> int:
        """Add to an integer element, and return what it held before."""
        return intrinsics.atomic_add(self._address_of(index), amount, self._space)

    def atomic_min(self, index: int, value: int) -> None:
        intrinsics.atomic_min(self._address_of(index), value, self._space)

    def _pieces(self, index: int) -> list[tuple[u64, int]]:
        """List the address and the number of words of each access to an element."""
        size = self.element_size
        width = min(size & -size, WIDEST_ACCESS)
        start = layout.variable(u64, self._address_of(index))
        return [(start + offset, width // layout.WORD) for offset in range(0, size, width)]

    def _address_of(self, index: int) -> u64:
        return self.address + _offset(index, self.element_size)

    def _owning(self, allocation: _Allocation, length: int) -> Self:
        vars(self).update(_allocation=allocation, _length=length)
        return self

    def __len__(self) -> int:
        """Give the number of elements, which only the host knows."""
        return int(vars(self)["_length"])


class Array(_Storage[T]):
    """An array of structures. A record whose size is a multiple of 16 bytes moves 128 bits at a time."""

    # On the host.

    @classmethod
    def empty(cls, length: int) -> Self:
        allocation = _Allocation(length * cls.element_size)
        return cls(allocation.address)._owning(allocation, length)

    @classmethod
    def zeros(cls, length: int) -> Self:
        array = cls.empty(length)
        array.fill_bytes(0)
        return array

    @classmethod
    def of(cls, elements: NDArray[Any] | Sequence[T], pointing_to: object = None) -> Self:
        """Upload a numpy array, or a list of elements.

        Arrays that are part of the elements must live as long as this one. A list keeps its own alive.
        """
        dtype = layout.dtype_of(cls.element)
        if isinstance(elements, np.ndarray):
            data = np.ascontiguousarray(elements, dtype.base)
        else:
            data = np.frombuffer(b"".join(map(layout.packer(cls.element), elements)), np.uint8)
        array = cls.empty(data.nbytes // dtype.itemsize)
        driver().upload(array.address, data)
        vars(array)["_kept"] = pointing_to if isinstance(elements, np.ndarray) else elements
        return array

    def write(self, elements: NDArray[Any]) -> None:
        """Replace all the elements by those of a numpy array with the same layout."""
        if elements.nbytes != len(self) * self.element_size:
            raise ValueError(f"{elements.nbytes} bytes are not {len(self)} elements")
        driver().upload(self.address, np.ascontiguousarray(elements))

    def fill_bytes(self, byte: int) -> None:
        driver().fill(self.address, len(self) * self.element_size, byte)

    def to_numpy(self) -> NDArray[Any]:
        """Download the elements, once all kernels have finished that were not launched aside."""
        result = np.empty(len(self), layout.dtype_of(self.element))
        driver().download(self.address, result)
        return result

    def part(self, start: int, length: int) -> Self:
        """Give some of the elements, as an array that shares their memory."""
        if not 0 <= start <= start + length <= len(self):
            raise IndexError(f"{length} elements from {start} do not fit in an array of {len(self)}")
        return type(self)(self.address + start * self.element_size)._owning(vars(self)["_allocation"], length)

    # On the device.

    @classmethod
    def local(cls, length: int) -> Self:
        """Make an array on this thread's own stack, on the CPU."""
        return cls(intrinsics.new_warp_memory(-(-length * cls.element_size // WIDEST_ACCESS) * WIDEST_ACCESS))

    def from_(self, start: int) -> Self:
        """Give the elements from one on, as pointer arithmetic would."""
        return type(self)(self._address_of(start))

    def viewed_as(self, element: type[U]) -> "Array[U]":
        """Reinterpret the same memory, for as long as this array lives. It works on the host too."""
        view: Array[U] = Array.__class_getitem__(element)(self.address)  # type: ignore[attr-defined]
        return view

    def atomic_set_if_zero(self, index: int, value: int) -> int:
        """Compare an integer element with 0 and swap it, and return what it held before."""
        return intrinsics.atomic_set_if_zero(self._address_of(index), value)

    def atomic_add_u64(self, index: int, amount: u64) -> None:
        intrinsics.atomic_add_u64(self._address_of(index), amount)

    def atomic_min_u64(self, index: int, value: u64) -> None:
        intrinsics.atomic_min_u64(self._address_of(index), value)

    def atomic_exchange(self, index: int, value: T) -> T:
        """Replace an element of two words, and return what it held before."""
        new = layout.from_words(u64, iter(layout.to_words(self.element, value)))
        old = intrinsics.atomic_exchange(self._address_of(index), new)
        previous: T = layout.from_words(self.element, iter(layout.to_words(u64, old)))
        return previous


class Columns(_Storage[T]):
    """A structure of arrays (SoA): each 16 bytes of the record form a column of their own.

    Accesses by neighbouring threads are then coalesced, and a kernel pays only for the columns that it uses.
    A card streams the columns through its caches, which so keep more of the scene.
    """

    capacity: int

    @property
    def _space(self) -> str:
        return intrinsics.STREAMED if driver().arch == "cuda" else intrinsics.DEVICE

    @classmethod
    def empty(cls, capacity: int) -> Self:
        if cls.element_size % WIDEST_ACCESS:
            raise TypeError(
                f"{cls.__name__} needs a record whose size is a multiple of {WIDEST_ACCESS} bytes"
            )
        allocation = _Allocation(capacity * cls.element_size)
        return cls(allocation.address, capacity)._owning(allocation, capacity)

    @classmethod
    def local(cls, capacity: int) -> Self:
        """Make columns on this thread's own stack, on the CPU."""
        return cls(intrinsics.new_warp_memory(capacity * cls.element_size), capacity)

    def _pieces(self, index: int) -> list[tuple[u64, int]]:
        width = min(self.element_size, WIDEST_ACCESS)
        start = layout.variable(u64, self.address + _offset(index, width))
        return [
            (start + _offset(self.capacity, column), width // layout.WORD)
            for column in range(0, self.element_size, width)
        ]


class WarpArray(Columns[T]):
    """An array in shared memory, which one warp makes and uses. An element is a word, or columns of four."""

    @property
    def _space(self) -> str:
        return intrinsics.WARP

    @classmethod
    def empty(cls, capacity: int) -> Self:
        return cls(intrinsics.new_warp_memory(capacity * cls.element_size), capacity)


def _offset(count: int, size: int) -> u64:
    offset: u64 = layout.convert(u64, layout.convert(u32, count)) * size
    return offset
