"""Starting or joining a cluster, and sizing a worker."""

import logging
import math
import os
import re
import secrets
import site
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from core.errors import DeviceError, SceneError, missing_extra
from core.util.text import logger

log = logger(__name__)

MAX_LOCAL_WORKERS = 64
KNOCK_SECONDS = 10
LOCAL_WORKER = "wavelight_worker"  # A resource, of which a local cluster has one for each worker.
THREADS = "TI_CPU_MAX_NUM_THREADS"
NO_REPORTS = {"RAY_USAGE_STATS_ENABLED": "0"}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # Despite its name, on Linux too.
QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


@dataclass(frozen=True)
class Workers:
    count: int
    arch: str
    needs: Mapping[str, Any]  # The resources of one, as options of a Ray task.
    environment: Mapping[str, str] = field(default_factory=dict)  # Set before its renderer starts.


def check_address(address: str) -> str:
    """`local`, a number of local workers, `auto` for the cluster that this machine is in, or HOST:PORT."""
    is_count = address.isdecimal() and 1 <= int(address) <= MAX_LOCAL_WORKERS
    if not (is_count or re.fullmatch(r"local|auto|\S+:\d+", address)):
        raise SceneError(
            f"expected local, 1 to {MAX_LOCAL_WORKERS} workers, auto or HOST:PORT, not {address!r}"
        )
    return address


@contextmanager
def connected(address: str, arch: str) -> Iterator[Workers]:
    """A local cluster ends with the block. Raises `DeviceError`."""
    if address == "local" or address.isdecimal():
        with private_home() as own_home, _ray() as ray:
            ray.init(
                address="local",
                _node_ip_address="127.0.0.1",
                include_dashboard=False,
                num_gpus=0 if arch == "cpu" else None,
                resources={LOCAL_WORKER: 1},
                **QUIET,
            )
            os.environ.update(own_home)
            yield _local_workers(ray, 0 if address == "local" else int(address), arch, own_home)
    else:
        with _environment(NO_REPORTS), _ray() as ray:
            try:
                _knock(address)
                ray.init(address=address, **QUIET)
            except (OSError, RuntimeError, ValueError) as error:
                raise DeviceError(
                    f"cannot join the cluster {address}: {str(error).splitlines()[0]}"
                ) from error
            yield _remote_workers(ray, arch)


@contextmanager
def private_home() -> Iterator[dict[str, str]]:
    """Keep the Ray processes that start meanwhile on loopback. Yields what gives the user's own home back.

    Unless their home has a cluster's configuration, they ask cloud metadata addresses where they are.
    """
    homes = ("HOME", "USERPROFILE")
    own_home = dict.fromkeys(homes, str(Path.home()))
    packages = {"PYTHONUSERBASE": site.getuserbase(), "PYTHONPATH": os.pathsep.join(sys.path)}
    token = {"RAY_AUTH_TOKEN": secrets.token_hex()}  # Or Ray makes one, and announces it.
    with tempfile.TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        with _environment(NO_REPORTS | LOOPBACK_ONLY | packages | token | dict.fromkeys(homes, home)):
            yield own_home


def _knock(address: str) -> None:
    """Ray would try a mistyped address for a quarter of an hour."""
    if address != "auto":
        place = urlsplit(address if "//" in address else f"//{address}")
        socket.create_connection((place.hostname, place.port or 0), KNOCK_SECONDS).close()


def _local_workers(ray: ModuleType, count: int, arch: str, own_home: dict[str, str]) -> Workers:
    """A `count` of 0 gives a worker for each card, or else one. More share the cards and the cores."""
    cards, cores = _cards(ray, arch), int(ray.cluster_resources()["CPU"])
    count = count or cards or 1
    needs = {"num_cpus": 0, "resources": {LOCAL_WORKER: _share(count)}}
    if cards:
        return Workers(count, arch, needs | {"num_gpus": _share(math.ceil(count / cards))}, own_home)
    return Workers(count, "cpu", needs, own_home | {THREADS: str(max(cores // count, 1))})


def _remote_workers(ray: ModuleType, arch: str) -> Workers:
    """One for each card, or else as many as fit with the cores of the smallest machine each."""
    if cards := _cards(ray, arch):
        return Workers(cards, arch, {"num_cpus": 0, "num_gpus": 1})
    machines = [int(n["Resources"]["CPU"]) for n in ray.nodes() if n["Alive"] and n["Resources"].get("CPU")]
    if not machines:
        raise DeviceError("the cluster has no machine that offers a GPU or a CPU")
    cores = min(machines)
    return Workers(sum(m // cores for m in machines), "cpu", {"num_cpus": cores}, {THREADS: str(cores)})


def _cards(ray: ModuleType, arch: str) -> int:
    cards = 0 if arch == "cpu" else int(ray.cluster_resources().get("GPU", 0))
    if not cards and arch == "cuda":
        raise DeviceError("cannot render on CUDA (the cluster has no GPU); --arch cpu works anywhere")
    if not cards and arch == "auto":
        log.info("The cluster has no GPU, so it renders on its CPUs, which is far slower.")
    return cards


def _share(count: int) -> float:
    """Give one of that many shares of a resource, rounded down to the steps in which Ray counts."""
    return 10_000 // count / 10_000


@contextmanager
def _ray() -> Iterator[ModuleType]:
    try:
        import ray
    except ImportError as error:
        raise DeviceError(f"a cluster needs {missing_extra('cluster', 'ray')}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)
