"""Render the tests' reference images of media again, with Mitsuba's `volpath`."""

import argparse

import numpy as np

from benchmarks.mitsuba_peer import MitsubaPeer
from benchmarks.suite import MEDIA_SCENES, OWN_DATA
from core import load_scene
from core.formats.images import write_image

SPP, CALLS = 128, 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    arch = parser.parse_args().arch
    for name in MEDIA_SCENES:
        peer, images = MitsubaPeer(load_scene(OWN_DATA / f"{name}.json"), arch), []
        for seed in range(CALLS):
            peer.render(SPP, seed)
            images.append(peer.image())
        text = f"Mitsuba 3 volpath, {SPP * CALLS} samples"
        write_image(OWN_DATA / f"{name}.exr", np.mean(images, axis=0), text)


if __name__ == "__main__":
    main()
