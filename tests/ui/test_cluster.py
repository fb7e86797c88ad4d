"""Real Ray clusters, all on loopback."""

import ipaddress
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.cluster.connection import private_home
from core.formats.checkpoints import read_checkpoint
from core.formats.images import read_channels, read_linear_image
from tests.ui.processes import PATIENCE, running, wait_for_samples

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="workers are found by their Linux names"),
    pytest.mark.slow,
]


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def addresses_of(processes):
    addresses = set()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            ends = (end for link in process.net_connections() for end in (link.laddr, link.raddr) if end)
            addresses |= {ipaddress.ip_address(end.ip.removeprefix("::ffff:")) for end in ends}
    return addresses


def is_rendering(worker):
    return "ray::render_range" in " ".join(worker.cmdline())


def suspend_a_busy_worker(process):
    """It keeps its range, so the render cannot end without it, however late the test looks again."""
    deadline = time.monotonic() + PATIENCE
    while True:
        assert process.poll() is None and time.monotonic() < deadline
        for worker in descendants(process):
            with suppress(psutil.NoSuchProcess):
                if is_rendering(worker):
                    worker.suspend()
                    if is_rendering(worker):
                        return worker
                    worker.resume()
        time.sleep(0.01)


def test_a_worker_that_is_killed_midway_leaves_the_single_runs_image(render, box, arch):
    spp = 192
    size = ["--res", "32x24", "--spp", spp]
    flags = [*size, "--wave-size", 256, "--checkpoint", 1e-3, "--out", "a.exr", "--stats", "a.json"]
    with running(box, "--arch", arch, "--cluster", 2, *flags) as process:
        worker = suspend_a_busy_worker(process)
        try:
            wait_for_samples(process, "a.exr", 1)
            assert read_checkpoint(Path("a.exr")).samples < spp
            family = descendants(process)
            addresses = addresses_of([psutil.Process(process.pid), *family])
        finally:
            worker.kill()
        out, err = process.communicate()
    assert (process.returncode, out) == (0, f"Saved a.exr ({spp:,} samples)\n"), err
    assert addresses
    assert all(address.is_loopback for address in addresses)
    _, left = psutil.wait_procs(family, timeout=30)
    assert not [process for process in left if process.status() != psutil.STATUS_ZOMBIE]

    render(box, *size, "--out", "single.exr", "--stats", "single.json")
    np.testing.assert_allclose(
        *(read_linear_image(Path(name)) for name in ("a.exr", "single.exr")), rtol=1e-4
    )
    ours, single = (json.loads(Path(name).read_text()) for name in ("a.json", "single.json"))
    assert (ours["arch"], ours["spp"], ours["rays"]) == (arch, spp, single["rays"])
    assert ours["live_paths"][0] == 32 * 24
    np.testing.assert_allclose(ours["live_paths"], single["live_paths"], atol=1)


def test_a_worker_with_another_estimator_is_refused(box):
    program = (
        "import sys, core.checkpoint.estimator as estimator; estimator.ESTIMATOR_VERSION += 1;"
        "from ui.cli.main import main; sys.exit(main())"
    )
    flags = [box, "--arch", "cpu", "--cluster", "1", "--res", "16x12", "--out", Path("a.exr").absolute()]
    root = Path(__file__).parents[2]
    result = subprocess.run([sys.executable, "-c", program, *flags], cwd=root, capture_output=True, text=True)
    assert (result.returncode, list(Path().iterdir())) == (1, [])
    versions = f"version {ESTIMATOR_VERSION} of the estimator, and this machine has {ESTIMATOR_VERSION + 1}"
    assert f"a worker failed: it has {versions}" in result.stderr


def is_listening(port):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def existing_cluster(tmp_path_factory):
    """Its address. Meanwhile this process has the environment of a machine that belongs to it."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    with private_home() as own_home:
        command = [
            sys.executable,
            "-m",
            "ray.scripts.scripts",
            "start",
            "--head",
            "--block",
            f"--port={port}",
        ]
        command += ["--node-ip-address=127.0.0.1", "--include-dashboard=false", "--num-cpus=2"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as head:
            try:
                os.environ.update(own_home)
                while not is_listening(port):
                    assert head.poll() is None
                    time.sleep(0.1)
                yield f"127.0.0.1:{port}"
            finally:
                for process in (*descendants(head), head):
                    with suppress(psutil.NoSuchProcess):
                        process.kill()


def test_an_existing_cluster_resumes_a_file_and_adds_aovs(render, box, arch, existing_cluster):
    render(box, "--first-sample", 5, "--spp", 3, "--transparent", "--out", "a.exr")
    flags = ["--res", "16x12", "--spp", 20, "--transparent", "--aovs"]
    resume = ["--resume", "a.exr", "--out", "a.exr"]
    with running(box, "--arch", arch, "--cluster", existing_cluster, *flags, *resume) as process:
        out, err = process.communicate()
    assert (process.returncode, out) == (0, "Saved a.exr (20 samples)\n"), err

    render(box, "--first-sample", 5, *flags, "--out", "single.exr")
    ours, single = (read_channels(Path(name))[0] for name in ("a.exr", "single.exr"))
    np.testing.assert_allclose([ours[name] for name in single], list(single.values()), rtol=1e-4, atol=1e-6)


def test_workers_render_the_blurred_frames_that_a_sequence_lacks(render, edited_box, arch, existing_cluster):
    rising = {
        "OBJECT": "sphere 8",
        "PROPERTY": "translation",
        "TIMES": [0, 0.1],
        "VALUES": [[0, 1, 1], [0, 3, 1]],
    }
    box = edited_box(lambda content: content.update(Animation={"CLIPS": [{"TRACKS": [rising]}]}))
    blur = ["--res", "16x12", "--no-caustics", "--turntable", 1, "--fps", 40, "--shutter", 1]
    flags = [*blur, "--spp", 2, "--frames", 4]
    render(box, *flags, "--frames", "1-1", "--out", "a.#.exr")
    with running(box, "--arch", arch, "--cluster", existing_cluster, *flags, "--out", "a.#.exr") as process:
        out, err = process.communicate()
    assert (process.returncode, out) == (0, "Saved a.#.exr (4 frames)\n") and "Rendering 3 frames" in err, err

    render(box, *flags, "--out", "single.#.exr")
    ours, single = (
        [read_linear_image(Path(f"{name}.{n}.exr")) for n in range(4)] for name in ("a", "single")
    )
    np.testing.assert_allclose(ours, single, rtol=1e-4)

    # They share the samples of a blurred still, too.
    flags = [*blur, "--spp", 8, "--at", 0.02, "--out"]
    with running(box, "--arch", arch, "--cluster", existing_cluster, *flags, "still.exr") as process:
        out, err = process.communicate()
    assert (process.returncode, out) == (0, "Saved still.exr (8 samples)\n"), err
    render(box, *flags, "single.exr")
    ours, single = (read_linear_image(Path(name)) for name in ("still.exr", "single.exr"))
    np.testing.assert_allclose(ours, single, rtol=1e-4)


def test_an_address_without_a_cluster_is_refused(box):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with running(box, "--cluster", address) as process:
            _, err = process.communicate()
    assert process.returncode == 1
    assert f"error: cannot join the cluster {address}: " in err


def test_without_ray_the_error_says_how_to_get_it(wavelight, box, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    before = dict(os.environ)
    outcome = wavelight(box, "--cluster", "local")
    assert (outcome.status, os.environ) == (1, before)
    assert 'extra "cluster": `pip install ray`' in outcome.err
