"""Owen-scrambled Sobol points in four dimensions, by hashing (Burley 2020).

A point's digits are kept in reverse until the end, since the hash that scrambles them carries upwards.
"""

from core.device import func
from core.device.intrinsics import reverse_bits
from core.device.language import static, u32, uvec4
from core.device.math import xor_columns

INDEX_BITS = 16  # Two dimensions then fit in a word.


def _columns(taps: tuple[int, ...], first: tuple[int, ...]) -> list[int]:
    """Make a generator matrix with its digits in reverse, by the recurrence of a primitive polynomial.

    `taps` are the lags at which the polynomial has a term, and `first` its initial direction numbers.
    """
    degree = len(first)
    numbers = list(first)
    while len(numbers) < INDEX_BITS:
        number = numbers[-degree]
        for lag in taps:
            number ^= numbers[-lag] << lag
        numbers.append(number)
    return [int(f"{number:0{place + 1}b}"[::-1], 2) for place, number in enumerate(numbers)]


# The first dimension is the index itself. The second's matrix is Pascal's triangle modulo 2, which repeats
# itself at each scale, and so takes a shift and a mask for each. The others are those of Joe and Kuo (2008).
PASCAL_STEPS = ((1, 0x5555), (2, 0x3333), (4, 0x0F0F), (8, 0x00FF))
_MATRICES = _columns((1, 2), (1, 3)), _columns((2, 3), (1, 3, 1))
COLUMNS = tuple(z | w << INDEX_BITS for z, w in zip(*_MATRICES, strict=True))


@func
def sobol_point(index: u32, seeds: uvec4) -> uvec4:
    """Give a point as fractions of 2³². `seeds` scramble the dimensions, and shuffle the points."""
    # Shuffle the index. A seed's top byte reaches only digits that a float drops, so it is free for this.
    top = seeds >> 24
    shuffled = reverse_bits(_scramble(reverse_bits(index), top.x | top.y << 8 | top.z << 16 | top.w << 24))

    # Multiply by the generator matrices. The third and fourth dimensions share a word.
    low_half = u32(2**INDEX_BITS - 1)
    second = shuffled & low_half
    for shift, mask in static(PASCAL_STEPS):
        second ^= second >> shift & u32(mask)
    others = xor_columns(COLUMNS, shuffled)

    # Scramble each dimension.
    digits = uvec4(shuffled & low_half, second, others & low_half, others >> INDEX_BITS)
    return uvec4([reverse_bits(_scramble(digits[axis], seeds[axis])) for axis in range(4)])


@func
def _scramble(digits: u32, seed: u32) -> u32:
    """Flip each bit by a hash of those below it (Laine and Karras 2011, with Burley's constants)."""
    digits += seed
    for factor in static((0x6C50B47C, 0xB82F1E52, 0xC7AFE638, 0x8D22F6E6)):
        digits ^= digits * u32(factor)
    return digits
