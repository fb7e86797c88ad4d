"""Giving an inlined call a block of its own.

For each statement that Taichi lowers, it searches the whole block around it. With all of a kernel's calls in
one block, that time grows with the square of the kernel's length.
"""

from collections.abc import Callable, Iterator
from typing import Any, get_args, get_origin

from taichi._lib import core as taichi_core
from taichi.lang import impl
from taichi.lang.expr import Expr

from core.device import layout


def count_values(kind: Any) -> int | None:
    """Count the scalars and vectors in a result with this annotation, or give None if it does not tell."""
    if kind is type(None):
        return 0
    if layout.is_plain(kind):
        return 1
    parts = get_args(kind) if get_origin(kind) is tuple else getattr(kind, "fields", {}).values()
    counts = [count for count in map(count_values, parts) if count is not None]
    return sum(counts) if parts and len(counts) == len(parts) else None


def in_block(trace: Callable[[], Any], value_count: int) -> Any:
    """Trace code under `if True`. Its result leaves that block in variables that are declared before it."""
    builder = impl.get_runtime().compiling_callable.ast_builder()
    variables = [impl.expr_init(None) for _ in range(value_count)]  # The first assignment gives each a type.
    builder.begin_frontend_if(Expr(True).ptr, taichi_core.DebugInfo(""))
    builder.begin_frontend_if_true()
    result = _assigned(trace(), iter(variables))
    builder.pop_scope()
    builder.begin_frontend_if_false()  # Taichi crashes without one.
    builder.pop_scope()
    return result


def _assigned(value: Any, variables: Iterator[Expr]) -> Any:
    """Assign each scalar and vector in a value to the next variable, and give the value made of those."""
    if value is None:
        return None
    if isinstance(value, tuple | list):
        return tuple([_assigned(part, variables) for part in value])
    if hasattr(value, "fields"):
        fields = {name: _assigned(getattr(value, name), variables) for name in value.fields}
        return value.view(value.statics | fields)
    variable = next(variables, None)
    if variable is None:
        raise TypeError("the function returns more than its annotation says")
    variable._assign(value)
    return variable
