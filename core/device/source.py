"""Tracing a function's Python source into the kernel that Taichi is building.

Taichi traces every device function at every call site. Its own decorators reread the source file for each
call and format an error message for each syntax node, which takes most of the time. This does neither.
"""

import ast
import inspect
import linecache
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import taichi as ti
from taichi._lib import core as taichi_core
from taichi.lang import impl
from taichi.lang.ast import ASTTransformerContext, transform_tree
from taichi.lang.expr import Expr
from taichi.lang.kernel_arguments import KernelArgument, decl_scalar_arg

from core.device import backend, layout, rewriting
from core.device.blocks import count_values, in_block


class Source:
    """A function's text, with the attributes that Taichi's tracer expects of its own `Func`."""

    return_type = None
    has_print = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self.func = function
        # Taichi takes only valid Unicode.
        self._file = function.__code__.co_filename.encode(errors="backslashreplace").decode()
        self.signature = inspect.signature(function)
        self.kinds = [parameter.annotation for parameter in self.signature.parameters.values()]
        self.arguments = [KernelArgument(ti.template(), name) for name in self.signature.parameters]
        # Only through a record can a function change one of its caller's variables.
        self._takes_no_records = all(map(layout.is_plain, self.kinds))
        self._idle_syntax: list[_Syntax] = []

    @cached_property
    def _text(self) -> str:
        code = self.func.__code__  # `inspect.getsource` would search all modules for it first.
        lines = linecache.getlines(code.co_filename, self.func.__globals__)[code.co_firstlineno - 1 :]
        return textwrap.dedent("".join(inspect.getblock(lines)))

    @cached_property
    def _result_count(self) -> int | None:
        kind = self.signature.return_annotation
        if isinstance(kind, str):
            kind = self.func.__globals__.get(kind, Any)
        return count_values(type(None) if kind is None else kind)

    def inline(self, given: Sequence[Any]) -> Any:
        """Add a call of the function to the kernel, and return its result."""
        # Taichi notes its values in the tree, so a call within a call of the same function needs another.
        syntax = self._idle_syntax.pop() if self._idle_syntax else _Syntax(self._text)
        if self._result_count is None:
            result = self._call(syntax, given, borrows=False)
        elif not syntax.is_one_expression:
            call = partial(self._call, syntax, given, borrows=self._takes_no_records)
            result = in_block(call, self._result_count)
        elif self._takes_no_records:  # The copy evaluates the expression before an argument can change.
            result = impl.expr_init(self._call(syntax, given, borrows=True))
        else:
            result = self._call(syntax, given, borrows=False)
        syntax.forget_call()
        self._idle_syntax.append(syntax)
        return result

    def _call(self, syntax: "_Syntax", given: Sequence[Any], borrows: bool) -> Any:
        """If it `borrows`, a parameter that is only read is the caller's own variable, and not a copy."""
        values = []
        for name, kind, value in zip(self.signature.parameters, self.kinds, given, strict=True):
            if layout.is_plain(kind):
                value = layout.convert(kind, value)
                is_variable = borrows and isinstance(value, Expr) and value.ptr.is_lvalue()
                if not is_variable or name in syntax.changed_or_indexed:
                    value = impl.expr_init(value)
            values.append(value)
        result = self._trace(syntax.tree, values, self.func.__globals__)
        return layout.convert(self.signature.return_annotation, result)

    def trace_as_kernel(
        self, words: Iterator[Any], like: Sequence[Any], rewrite: Callable[[ast.For], ast.stmt], **names: Any
    ) -> None:
        """Trace it with arguments made of `words`. Each parallel loop is rewritten, and may use `names`."""
        tree = _Syntax(self._text).tree
        function: Any = tree.body[0]
        function.body = _as_loops(function.body[bool(ast.get_docstring(function)) :], rewrite)
        values = [layout.from_words(kind, words, given) for kind, given in zip(self.kinds, like, strict=True)]
        self._trace(tree, values, self.func.__globals__ | names)

    def _trace(self, tree: ast.Module, values: list[Any], names: dict[str, Any]) -> Any:
        context = _Context(
            is_kernel=False,
            func=self,
            argument_data=values,
            global_vars=names,
            file=self._file,
            src=[self._text],
            start_lineno=self.func.__code__.co_firstlineno,
            ast_builder=impl.get_runtime().compiling_callable.ast_builder(),
        )
        return transform_tree(tree, context)


class _Syntax:
    """A function's syntax tree, which serves one call after another."""

    def __init__(self, text: str) -> None:
        self.tree = ast.parse(text)
        function: Any = self.tree.body[0]
        statements = function.body[bool(ast.get_docstring(function, clean=False)) :]
        self.is_one_expression = bool(statements) and isinstance(statements[0], ast.Return)
        nodes = [function, *function.args.args, *(node for root in statements for node in ast.walk(root))]
        self.changed_or_indexed = rewriting.changed_or_indexed(nodes)
        self._attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        rewriting.load_only_what_is_read(nodes)
        rewriting.copy_once(nodes)

    def forget_call(self) -> None:
        """Remove the one note of Taichi's that the next call might not replace."""
        for attribute in self._attributes:
            vars(attribute).pop("caller", None)


class TaichiKernel:
    """A kernel of Taichi's own, whose arguments are so many 64-bit words."""

    def __init__(self, name: str, argument_count: int, body: Callable[[list[Any]], None]) -> None:
        runtime = impl.get_runtime()

        def trace(traced: Any) -> None:
            runtime.inside_kernel, runtime.current_kernel, runtime.compiling_callable = True, traced, traced
            try:
                traced.finalize_rets()
                arguments = [decl_scalar_arg(ti.u64, "", 0) for _ in range(argument_count)]
                traced.finalize_params()
                body(arguments)
            finally:
                runtime.inside_kernel, runtime.current_kernel, runtime.compiling_callable = False, None, None

        program = runtime.prog
        with runtime.src_info_guard(""), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Calling non-taichi function")  # It does not know ours.
            self._traced = program.create_kernel(trace, name, taichi_core.AutodiffMode.NONE)
        self._code = program.compile_kernel(program.config(), program.get_device_caps(), self._traced)
        self._context = self._traced.make_launch_context()
        self._arguments: list[int | None] = [None] * argument_count  # What the context holds.

    def __call__(self, packed: bytes) -> None:
        """Launch it. The first launch makes the machine code."""
        program = backend.start_compiler()
        held = self._arguments
        for index, argument in enumerate(memoryview(packed).cast("Q")):
            if argument != held[index]:  # Setting them all would take longer than a small launch.
                held[index] = None  # In case Ctrl+C comes between the next two lines.
                self._context.set_arg_uint((index,), argument)
                held[index] = argument
        program.launch_kernel(self._code, self._context)


def parsed(text: str, place: ast.stmt) -> Any:
    """Parse one statement, whose errors are reported at `place`."""
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def _as_loops(statements: list[ast.stmt], rewrite: Callable[[ast.For], ast.stmt]) -> list[ast.stmt]:
    """What lies between the parallel loops becomes a loop of one turn, so no variable outlives its loop."""
    loops: list[Any] = []
    for are_loops, run in groupby(statements, lambda s: isinstance(s, ast.For) or _is_static(s)):
        if are_loops:
            loops += run
        else:
            body = list(run)
            loops.append(parsed("for _ in range(1): pass", body[0]))
            loops[-1].body = body
    for static in filter(_is_static, loops):
        static.body = _as_loops(static.body, rewrite)
        static.orelse = _as_loops(static.orelse, rewrite)
    return [loop if _is_static(loop) else rewrite(loop) for loop in loops]


def _is_static(statement: Any) -> bool:
    head = getattr(statement, "iter", None) or getattr(statement, "test", None)
    return isinstance(head, ast.Call) and getattr(head.func, "id", None) == "static"


class _Context(ASTTransformerContext):  # type: ignore[misc]
    def get_pos_info(self, node: ast.stmt) -> str:
        return f'File "{self.file}", line {node.lineno + self.lineno_offset}\n'
