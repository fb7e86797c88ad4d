"""What runs on a worker. Its process keeps the renderer from one range to the next."""

import logging
import os
from dataclasses import dataclass
from functools import lru_cache
from logging.handlers import BufferingHandler
from typing import Any

import core
from core.checkpoint import Checkpoint
from core.cluster.connection import Workers
from core.errors import DeviceError
from core.stats import Stats

MAX_NOTICES = 100


@dataclass(frozen=True)
class Order:
    """The same for every range of a frame."""

    scene: Any  # Ray's reference to it. Within a record it is not fetched until it is asked for.
    workers: Workers
    version: str


@dataclass(frozen=True)
class Part:
    checkpoint: Checkpoint
    stats: Stats
    notices: list[tuple[int, str]]  # What the worker has logged, with the levels.


def render_range(order: Order, paths: range) -> Part:
    if order.version != core.__version__:
        raise DeviceError(f"it has Wavelight {core.__version__}, and this machine has {order.version}")
    os.environ.update(order.workers.environment)
    logger, kept = logging.getLogger("core"), BufferingHandler(MAX_NOTICES)
    logger.setLevel(logging.INFO)
    logger.handlers = [kept]
    renderer = _renderer(order.scene, order.workers.arch)
    checkpoint = renderer.checkpoint_of(paths)
    return Part(
        checkpoint, renderer.stats(), [(record.levelno, record.getMessage()) for record in kept.buffer]
    )


@lru_cache(maxsize=1)
def _renderer(scene: Any, arch: str) -> "core.Renderer":
    import ray

    return core.Renderer(ray.get(scene), arch=arch)
