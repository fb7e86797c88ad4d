import math
from dataclasses import dataclass, field

from pytest import approx

from ui.session.pacing import Pacer

PIXELS = 2**20


@dataclass
class SimulatedDevice:
    """Time passes only while it traces. Like the renderer, it never lets a wave straddle two samples."""

    seconds_per_sample: float
    overhead: float = 0.1
    limit: float = math.inf
    progress: float = 0.0
    now: float = 0.0
    waves: list = field(default_factory=list)

    @property
    def done(self):
        return self.progress >= self.limit

    def step(self, samples):
        if samples >= 1 and self.progress.is_integer():
            wave = min(math.floor(samples), self.limit - self.progress)
        else:
            wave = min(max(int(samples * PIXELS), 1) / PIXELS, 1 - self.progress % 1)
        self.waves.append(wave)
        self.progress += wave
        self.now += self.overhead + wave * self.seconds_per_sample


def warmed_up(device):
    """A pacer that knows the device, which then starts a new image."""
    pacer = Pacer(clock=lambda: device.now)
    for _ in range(5):
        pacer.trace(device, PIXELS, budget=10)
    device.progress, device.waves = 0.0, []
    return pacer


def frames(device, count):
    pacer = warmed_up(device)
    return [pacer.trace(device, PIXELS, budget=10) for _ in range(count)]


def test_a_fast_device_fills_the_budget_with_one_wave_of_whole_samples():
    device = SimulatedDevice(seconds_per_sample=3)
    assert frames(device, 3) == approx([9.1] * 3)
    assert device.waves == [3, 3, 3]


def test_a_slow_sample_is_split_across_frames():
    device = SimulatedDevice(seconds_per_sample=400)
    assert frames(device, 4) == approx([10] * 4, rel=0.01)
    assert device.progress == approx(0.1, rel=0.02)


def test_the_first_frames_on_an_unknown_device_stay_within_the_budget():
    device = SimulatedDevice(seconds_per_sample=1e5)
    pacer = Pacer(clock=lambda: device.now)
    assert max(pacer.trace(device, PIXELS, budget=10) for _ in range(5)) <= 10.1


def test_an_overhead_beyond_the_budget_still_leaves_most_of_the_time_to_paths():
    device = SimulatedDevice(seconds_per_sample=1e5, overhead=20)
    seconds = sum(frames(device, 20))
    assert device.progress * device.seconds_per_sample > 0.7 * seconds


def test_an_overhead_that_rises_as_on_a_busy_machine_does_not_shrink_the_waves_for_good():
    device = SimulatedDevice(seconds_per_sample=1e5)
    pacer = warmed_up(device)
    device.overhead = 20
    seconds = [pacer.trace(device, PIXELS, budget=10) for _ in range(20)]
    assert device.waves[-1] * device.seconds_per_sample > 0.7 * seconds[-1]


def test_patience_gives_a_whole_first_sample_and_no_second():
    device = SimulatedDevice(seconds_per_sample=40)
    warmed_up(device).trace(device, PIXELS, budget=10, patience=300)
    assert device.waves == [1]


def test_patience_has_an_end():
    device = SimulatedDevice(seconds_per_sample=3000)
    assert warmed_up(device).trace(device, PIXELS, budget=10, patience=300) == approx(300, rel=0.01)


def test_nothing_is_traced_beyond_the_limit():
    device = SimulatedDevice(seconds_per_sample=1, limit=3)
    assert frames(device, 2) == approx([3.1, 0])


def test_a_step_that_only_trains_ends_the_frame_and_leaves_the_speed_known(monkeypatch):
    device = SimulatedDevice(seconds_per_sample=3)
    known, new = warmed_up(device), Pacer(clock=lambda: device.now)
    with monkeypatch.context() as patch:
        patch.setattr(device, "step", lambda _: setattr(device, "now", device.now + 1))
        assert [pacer.trace(device, PIXELS, budget=10) for pacer in (known, new)] == approx([1, 1])
    known.trace(device, PIXELS, budget=10)
    assert device.waves == [3]
