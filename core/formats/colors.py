"""Files give a bright colour as two factors: a tint and a strength."""

from collections.abc import Sequence

from core.scene.arrays import Color


def scaled(tint: Sequence[float], strength: float) -> Color:
    red, green, blue = tint
    return red * strength, green * strength, blue * strength


def factors(color: Color) -> tuple[Color, float]:
    """A tint whose greatest channel is 1, and a strength. Their product may be off by a rounding."""
    peak = float(max(color))
    red, green, blue = (float(channel) / peak if peak else 1.0 for channel in color)
    return (red, green, blue), peak


def exact_factors(color: Color) -> tuple[Color, float]:
    """The same where their product is exact, and else the colour itself and 1."""
    tint, peak = factors(color)
    is_exact = all(part * peak == float(channel) for part, channel in zip(tint, color, strict=True))
    return (tint, peak) if is_exact else (color, 1.0)
