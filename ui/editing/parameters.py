"""The widgets that follow from the declared parameters of a material or a medium."""

from collections import defaultdict
from typing import Any

from core.scene.parameters import Bounded, Choice, Pair, Parameter, Positive, Real, Rgb, Slider, Switch
from ui.editing.widgets import LARGE, Tinted, color, number, switch
from ui.panels.widgets import choice, slider

FINEST_STEP = 0.005  # What a drag of one pixel adds at least. For a coefficient, that is across the object.


class ParameterRows:
    """Draws one row for a parameter. It remembers how each colour was split into a tint and a strength."""

    def __init__(self) -> None:
        self._tinted: defaultdict[Parameter, Tinted] = defaultdict(Tinted)

    def edit(self, parameter: Parameter, value: Any, size: float) -> Any:
        """Returns the value as the user leaves it. `size` is that of the object, and scales a drag."""
        label, explanation = parameter.label, parameter.help
        match parameter.kind:
            case Switch():
                return switch(label, value, explanation)
            case Choice(words):
                return choice(label, value, {word: word for word in words}, explanation)
            case Rgb("albedo" | "tint"):
                return color(label, value, explanation)
            case Rgb(quantity):
                steps = {"radiance": 0.01, "length": size / 1e4, "coefficient": FINEST_STEP / size}
                return self._tinted[parameter].edit(label, value, explanation, min_step=steps[quantity])
            case Real(low) if not parameter.slider:
                return number(label, value, explanation, min_step=FINEST_STEP, lowest=max(low, -LARGE))
            case Positive() if not parameter.slider:
                return number(label, value, explanation, min_step=FINEST_STEP, lowest=1 / LARGE)
            case Real() | Positive() | Bounded():
                return slider_row(parameter, value)
        raise TypeError(f"there is no widget for a parameter of the kind {type(parameter.kind).__name__}")


def slider_row(parameter: Parameter, value: float) -> float:
    """A slider as the parameter declares it, or else one over its whole range."""
    kind = parameter.kind
    allowed = (kind.low, kind.high) if isinstance(kind, Bounded | Pair) else None
    style = parameter.slider or Slider(allowed or (0, 1))
    limits = style.limits or allowed
    return slider(parameter.label, value, style.span, parameter.help, limits=limits, form=style.form)
