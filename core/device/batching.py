"""Appending to queues in batches, which is to a CPU what a warp-aggregated atomic add is to a card.

Threads that append one item at a time write to neighbouring slots, so the queue's cache lines keep moving
between the cores: false sharing. Here a thread takes many turns of the loop, pushes to a short queue of its
own, and then appends all of that at once.
"""

import ast
from collections.abc import Sequence

import taichi as ti

from core.device.source import parsed

BATCH = 128  # Turns of the loop.

_IN_BATCHES = """
for _batch in range(_one_by_one(({count} + {size} - 1) // {size})):
    for _ in range(_batch * {size}, min((_batch + 1) * {size}, {count})):
        pass
"""


def in_batches(queues: Sequence[str], loop: ast.For) -> ast.stmt:
    """Rewrite a loop over `range(count)`, so that its body pushes to a batch in place of each named queue.

    A queue's `new_batch()` has room for `BATCH` items, and its `extend(batch)` appends them.
    """
    if not queues:
        return loop
    (count,) = vars(loop.iter)["args"]
    outer: ast.For = parsed(_IN_BATCHES.format(count=f"({ast.unparse(count)})", size=BATCH), loop)
    loop.iter = vars(outer.body[0])["iter"]
    for node in ast.walk(loop):
        if isinstance(node, ast.Name) and node.id in queues:
            node.id = f"_{node.id}"
    starts = [parsed(f"_{queue} = {queue}.new_batch()", loop) for queue in queues]
    ends = [parsed(f"{queue}.extend(_{queue})", loop) for queue in queues]
    outer.body = [*starts, loop, *ends]
    return outer


def one_by_one(turns: int) -> int:
    """Make threads take the turns of the loop that is being traced one by one, and not in blocks."""
    ti.loop_config(block_dim=1)
    return turns
