"""Which samples a frame has."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.errors import SceneError


@dataclass(frozen=True)
class Ranges:
    """Paths are numbered sample by sample, so a range of them can end halfway through the image."""

    pixels: int
    spans: tuple[range, ...] = ()  # Of paths, in order. They do not touch.

    @property
    def paths(self) -> int:
        return sum(map(len, self.spans))

    @property
    def samples(self) -> int:
        """The number of samples that every pixel has."""
        return sum(len(span) // self.pixels for span in self.spans)

    def includes(self, other: "Ranges") -> bool:
        return all(
            any(own.start <= span.start and span.stop <= own.stop for own in self.spans)
            for span in other.spans
        )

    def plus(self, spans: Iterable[range]) -> "Ranges":
        """Raises `SceneError` for paths that it has already."""
        joined: list[range] = []
        for span in sorted(filter(None, (*self.spans, *spans)), key=lambda span: span.start):
            if joined and span.start < joined[-1].stop:
                both = range(span.start, min(span.stop, joined[-1].stop))
                raise SceneError(f"the ranges overlap in {self.describe(both)}")
            if joined and span.start == joined[-1].stop:
                span = range(joined.pop().start, span.stop)
            joined.append(span)
        return Ranges(self.pixels, tuple(joined))

    def missing(self, first_sample: int, spp: int) -> list[range]:
        """The paths that bring it to `spp` samples: the rest of those begun, and then the lowest new ones."""
        wanted = max(spp - self.samples, 0)
        begun = [range(span.stop, self._rounded_up(span)) for span in self.spans if span.stop % self.pixels]
        missing = begun[:wanted]
        start = first_sample * self.pixels
        left = (wanted - len(missing)) * self.pixels
        for span in self.spans:
            gap = range(start, min(span.start, start + left))
            missing.append(gap)
            start, left = max(start, self._rounded_up(span)), left - len(gap)
        return list(filter(None, [*missing, range(start, start + left)]))

    def describe(self, span: range) -> str:
        first, last = span.start // self.pixels, span[-1] // self.pixels
        return f"sample {first:,}" if first == last else f"samples {first:,} to {last:,}"

    def _rounded_up(self, span: range) -> int:
        return span.stop + -span.stop % self.pixels
