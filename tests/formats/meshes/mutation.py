"""Random damage to the bytes of a valid file."""

import re

WORDS = b"0 -1 1 7 0.5 1e17 1e300 nan inf 99999999999999999999 x / // \\ \0 \xff # list double -s".split()


def mutated(data, rng, words=rb'[^\s"/]+'):
    """With a byte or a word changed, a piece left out or repeated, or its end cut off."""
    start = rng.randrange(len(data))
    stop = start + rng.randrange(30)
    word = rng.choice(list(re.finditer(words, data)))
    swapped = data[: word.start()] + rng.choice(WORDS) + data[word.end() :]
    flipped = data[:start] + rng.randbytes(1) + data[start + 1 :]
    spliced = [data[:start] + data[stop:], data[:stop] + data[start:], data[:start]]
    return rng.choice([swapped, swapped, swapped, flipped, flipped, *spliced])
