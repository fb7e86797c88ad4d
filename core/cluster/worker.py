"""What runs on a worker. Its process keeps the renderer from one range to the next."""

import logging
import os
from dataclasses import dataclass
from functools import lru_cache
from logging.handlers import BufferingHandler
from typing import Any

import core
from core.checkpoint import Checkpoint
from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.cluster.connection import Workers
from core.errors import DeviceError
from core.stats import Stats

MAX_NOTICES = 100


@dataclass(frozen=True)
class Order:
    """What a worker is told, which is the same for every range of a frame."""

    scene: Any  # Ray's reference to it. Within a record it is not fetched until it is asked for.
    workers: Workers
    version: str  # Of Wavelight, on the machine that gives the order.
    estimator: int  # Likewise. It may change between releases.


@dataclass(frozen=True)
class Part:
    """What a worker returns for one range."""

    checkpoint: Checkpoint
    stats: Stats
    notices: list[tuple[int, str]]  # What the worker has logged, with the levels.


def render_range(order: Order, paths: range) -> Part:
    _require_same_versions(order)
    os.environ.update(order.workers.environment)
    kept = BufferingHandler(MAX_NOTICES)
    logger = logging.getLogger("core")
    logger.setLevel(logging.INFO)
    logger.handlers = [kept]
    renderer = _renderer(order.scene, order.workers.arch)
    checkpoint = renderer.checkpoint_of(paths)
    notices = [(record.levelno, record.getMessage()) for record in kept.buffer]
    return Part(checkpoint, renderer.stats(), notices)


def _require_same_versions(order: Order) -> None:
    """The messages are shown on the machine that gave the order."""
    if order.version != core.__version__:
        raise DeviceError(f"it has Wavelight {core.__version__}, and this machine has {order.version}")
    if order.estimator != ESTIMATOR_VERSION:
        raise DeviceError(
            f"it has version {ESTIMATOR_VERSION} of the estimator, and this machine has {order.estimator}; "
            "install the same Wavelight on both"
        )


@lru_cache(maxsize=1)
def _renderer(scene: Any, arch: str) -> "core.Renderer":
    import ray

    return core.Renderer(ray.get(scene), arch=arch)
