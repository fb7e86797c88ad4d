"""What runs on a worker. Its process keeps the renderer from one task to the next."""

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
from core.sequence.frame_image import FrameImage
from core.sequence.sequence import Sequence
from core.stats import Stats

MAX_NOTICES = 100

Notice = tuple[int, str]  # A level and a text.


@dataclass(frozen=True)
class Order:
    """What a worker is told, which is the same for every task of a job."""

    scene: Any  # Ray's reference to it, or to a `Sequence`. Within a record it is fetched only on demand.
    workers: Workers
    version: str  # Of Wavelight, on the machine that gives the order.
    estimator: int  # Likewise. It may change between releases.


@dataclass(frozen=True)
class Part:
    """What a worker returns for one range."""

    checkpoint: Checkpoint
    stats: Stats
    notices: list[Notice]  # What the worker has logged.


def render_range(order: Order, paths: range) -> Part:
    kept = _begin(order)
    renderer = _renderer(order.scene, order.workers.arch)
    checkpoint = renderer.checkpoint_of(paths)
    return Part(checkpoint, renderer.stats(), _notices(kept))


def render_frame(order: Order, number: int) -> tuple[FrameImage, list[Notice]]:
    from core.sequence.frame_renderer import FrameRenderer  # It brings in Taichi.

    kept = _begin(order)
    source = FrameRenderer(*_sequence_renderer(order.scene, order.workers.arch), [number])
    while not (images := source.step()):
        pass
    return images[0], _notices(kept)


def _begin(order: Order) -> BufferingHandler:
    """Get ready for a task, and give what keeps its notices."""
    _require_same_versions(order)
    os.environ.update(order.workers.environment)
    kept = BufferingHandler(MAX_NOTICES)
    logger = logging.getLogger("core")
    logger.setLevel(logging.INFO)
    logger.handlers = [kept]
    return kept


def _notices(kept: BufferingHandler) -> list[Notice]:
    return [(record.levelno, record.getMessage()) for record in kept.buffer]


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


@lru_cache(maxsize=1)
def _sequence_renderer(reference: Any, arch: str) -> tuple[Sequence, "core.Renderer"]:
    import ray

    sequence: Sequence = ray.get(reference)
    return sequence, core.Renderer(sequence.scene_of(sequence.frames[0]), sequence.settings, arch=arch)
