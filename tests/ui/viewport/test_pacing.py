import math
from dataclasses import dataclass, field

from pytest import approx

from ui.viewport.pacing import Pacer


@dataclass
class SimulatedDevice:
    """Time passes only while it traces."""

    seconds_per_sample: float
    samples_per_wave: float
    limit: float = math.inf
    progress: float = 0.0
    now: float = 0.0
    waves: list = field(default_factory=list)

    @property
    def done(self):
        return self.progress >= self.limit

    def step(self, samples):
        self.waves.append(min(samples, self.samples_per_wave, self.limit - self.progress))
        self.progress += self.waves[-1]
        self.now += self.waves[-1] * self.seconds_per_sample


def frames(device, count, budget):
    pacer = Pacer(clock=lambda: device.now)
    return [pacer.trace(device, budget) for _ in range(count)]


def test_a_fast_device_fills_the_budget_with_large_waves():
    device = SimulatedDevice(seconds_per_sample=1, samples_per_wave=4)
    assert frames(device, 2, budget=10.5) == approx([10, 10])
    assert device.waves == [1, 4, 4, 1, 4, 4, 2]


def test_a_slow_device_takes_one_wave_a_frame():
    device = SimulatedDevice(seconds_per_sample=400, samples_per_wave=0.125)
    assert frames(device, 3, budget=10) == approx([50, 50, 50])


def test_short_parts_of_a_long_sample_fill_the_budget_too():
    device = SimulatedDevice(seconds_per_sample=384, samples_per_wave=1 / 128)
    assert frames(device, 2, budget=10) == approx([9, 9])


def test_nothing_is_traced_beyond_the_limit():
    device = SimulatedDevice(seconds_per_sample=1, samples_per_wave=4, limit=3)
    assert frames(device, 2, budget=10) == approx([3, 0])
