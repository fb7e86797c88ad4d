"""Random damage to valid JSON, for checking that a reader either loads a file or explains why not."""

import copy
from math import inf, nan

ODD_VALUES = [
    *(None, True, "", "text", "a\0b", "x" * 5000, "\ud800"),
    *(0, 1, -1, 2, 0.5, 1e-300, 1e17, 1e300, 2**31, 10**400, nan, inf),
    *([], [0], [None] * 4, [0, 0, 0], [[1]], {}, {"index": 0}),
]


def mutate(document, rng):
    """A copy of `document` with one value deleted or replaced."""
    document = copy.deepcopy(document)
    parent, key = rng.choice(list(_slots(document)))
    if rng.random() < 0.2:
        del parent[key]
    else:
        parent[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return document


def _slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])
