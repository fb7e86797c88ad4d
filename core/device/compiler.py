"""`func` and `kernel`: Taichi's compiler, behind decorators that understand records and plain annotations.

Taichi traces the Python source of every device function at every call site, even when its kernel cache is
warm. Its own decorators reread the source file for each call and format an error message for each syntax
node, which is most of a warm start. These do neither.
"""

import ast
import inspect
import linecache
import textwrap
import time
import warnings
from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, Generic, ParamSpec, TypeVar

import taichi as ti
from taichi._lib import core as taichi_core
from taichi.lang import impl
from taichi.lang.ast import ASTTransformerContext, transform_tree
from taichi.lang.kernel_arguments import KernelArgument, decl_scalar_arg

from core.collector import collector_paused
from core.device import layout

P = ParamSpec("P")
T = TypeVar("T")

# Called before any kernel is compiled, which holds up the whole process for a moment or for seconds.
before_compiling: list[Callable[[], None]] = []

_compile_seconds = 0.0


def compile_seconds() -> float:
    """The time that this process has spent on compiling kernels, or on loading them from the cache."""
    return _compile_seconds


def func(function: Callable[P, T]) -> Callable[P, T]:
    """A device function, which is inlined wherever it is called.

    Scalars and vectors are passed by value, and records by reference. It can return only at its end.
    """
    source = _Source(function)

    @wraps(function)
    def inline(*args: P.args, **kwargs: P.kwargs) -> T:
        given = source.signature.bind(*args, **kwargs).args
        values = [
            layout.variable(kind, value) if layout.is_plain(kind) else value
            for kind, value in zip(source.kinds, given, strict=True)
        ]
        result: T = layout.convert(source.signature.return_annotation, source.trace(values))
        return result

    return inline


def kernel(function: Callable[P, None]) -> "Kernel[P]":
    """A function that the host launches. Each of its outermost loops runs in parallel, one after another."""
    return Kernel(function)


class Kernel(Generic[P]):
    """Compiles at its first launch, and again only for other `Static` fields in its arguments."""

    def __init__(self, function: Callable[P, None]) -> None:
        self._source = _Source(function)
        kinds = self._source.kinds
        self._packers = [layout.packer(kind) for kind in kinds]
        self._with_statics = [index for index, kind in enumerate(kinds) if getattr(kind, "_static_paths", ())]
        self._compiled: dict[tuple[Any, ...], tuple[Any, Any]] = {}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> None:
        """Launch it. On CUDA this returns at once."""
        given: tuple[Any, ...] = self._source.signature.bind(*args, **kwargs).args if kwargs else args
        packed = b"".join([pack(value) for pack, value in zip(self._packers, given, strict=True)])
        # Setting an argument is a call into Taichi, so two words share each one.
        arguments = memoryview(packed + bytes(len(packed) % 8)).cast("Q")
        variant = tuple([given[index].variant for index in self._with_statics])
        if variant in self._compiled:
            self._launch(*self._compiled[variant], arguments)
            return
        global _compile_seconds
        start = time.perf_counter()
        for announce in before_compiling:
            announce()
        with collector_paused():
            self._compiled[variant] = self._compile(given, len(arguments))
        self._launch(*self._compiled[variant], arguments)  # The first launch makes the machine code.
        _compile_seconds += time.perf_counter() - start

    @staticmethod
    def _launch(traced: Any, code: Any, arguments: memoryview) -> None:
        context = traced.make_launch_context()
        for index, argument in enumerate(arguments):
            context.set_arg_uint((index,), argument)
        impl.get_runtime().prog.launch_kernel(code, context)

    def _compile(self, given: tuple[Any, ...], argument_count: int) -> tuple[Any, Any]:
        runtime = impl.get_runtime()

        def trace(traced: Any) -> None:
            runtime.inside_kernel, runtime.current_kernel, runtime.compiling_callable = True, traced, traced
            try:
                traced.finalize_rets()
                arguments = [decl_scalar_arg(ti.u64, "", 0) for _ in range(argument_count)]
                traced.finalize_params()
                words = (word for argument in arguments for word in layout.to_words(ti.u64, argument))
                kinds = zip(self._source.kinds, given, strict=True)
                self._source.trace([layout.from_words(kind, words, like) for kind, like in kinds])
            finally:
                runtime.inside_kernel, runtime.current_kernel, runtime.compiling_callable = False, None, None

        runtime.materialize()
        program = runtime.prog
        with runtime.src_info_guard(""), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Calling non-taichi function")  # It does not know ours.
            traced = program.create_kernel(trace, self._source.func.__name__, taichi_core.AutodiffMode.NONE)
        return traced, program.compile_kernel(program.config(), program.get_device_caps(), traced)


class _Source:
    """A function's text, with the attributes that Taichi's tracer expects of its own `Func`."""

    return_type = None
    has_print = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self.func = function
        self.signature = inspect.signature(function)
        self.kinds = [parameter.annotation for parameter in self.signature.parameters.values()]
        self.arguments = [KernelArgument(ti.template(), name) for name in self.signature.parameters]

    @cached_property
    def _text(self) -> str:
        code = self.func.__code__  # `inspect.getsource` would search all modules for it first.
        lines = linecache.getlines(code.co_filename, self.func.__globals__)[code.co_firstlineno - 1 :]
        return textwrap.dedent("".join(inspect.getblock(lines)))

    def trace(self, values: list[Any]) -> Any:
        """Add the function's body to the kernel that is being compiled, and return its result."""
        context = _Context(
            is_kernel=False,
            func=self,
            argument_data=values,
            global_vars=self.func.__globals__,
            file=self.func.__code__.co_filename,
            src=[self._text],
            start_lineno=self.func.__code__.co_firstlineno,
            ast_builder=impl.get_runtime().compiling_callable.ast_builder(),
        )
        return transform_tree(ast.parse(self._text), context)


class _Context(ASTTransformerContext):  # type: ignore[misc]
    def get_pos_info(self, node: ast.stmt) -> str:
        return f'File "{self.file}", line {node.lineno + self.lineno_offset}\n'
