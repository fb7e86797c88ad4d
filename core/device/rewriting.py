"""Rewriting a function's syntax tree, so that Taichi is given fewer statements for the same work.

LLVM would drop the others too, but only after each of Taichi's passes has spent its time on them.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from taichi.lang import impl


def load_only_what_is_read(nodes: list[ast.AST]) -> None:
    """Changes `array[i].field`, `name = array[i]` and `array[i] = value`, which all load a whole record."""
    attributes = {node.value: node.attr for node in nodes if isinstance(node, ast.Attribute)}
    bindings = Counter(node.arg for node in nodes if isinstance(node, ast.arg))
    reads: dict[str, set[str | None]] = defaultdict(set)  # Each name's attributes. None is all of it.
    for node in nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bindings[node.id] += 1
        elif isinstance(node, ast.Name):
            reads[node.id].add(attributes.get(node))

    for node in nodes:
        match node:
            case ast.Attribute():
                node.value = _loading(node.value, [node.attr])
            case ast.Assign(targets=[ast.Name(id=name)]) if bindings[name] == 1:
                node.value = _loading(node.value, reads[name])
            case ast.Assign(targets=[target]):
                node.targets = [_loading(target, [])]


def copy_once(nodes: list[ast.AST]) -> None:
    """Changes `name = value`, whose value Taichi copies twice, to `name := value`."""
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.If | ast.For | ast.While):
            for statements in (node.body, getattr(node, "orelse", [])):
                statements[:] = map(_with_walrus, statements)


def changed_or_indexed(nodes: list[ast.AST]) -> set[str]:
    """Find the names that are assigned to, in whole or in part, or that are indexed."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Subscript) or isinstance(getattr(node, "ctx", None), ast.Store):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            if isinstance(node, ast.Name):
                names.add(node.id)
    return names


def _with_walrus(statement: ast.stmt) -> ast.stmt:
    match statement:
        case ast.Assign(targets=[ast.Name() as name]):
            walrus = ast.copy_location(ast.NamedExpr(name, statement.value), statement)
            return ast.copy_location(ast.Expr(walrus), statement)
    return statement


def _loading(node: ast.expr, attributes: Collection[str | None]) -> ast.expr:
    if not isinstance(node, ast.Subscript) or isinstance(node.slice, ast.Slice | ast.Tuple):
        return node
    constants: tuple[Any, Any] = _element, frozenset(attributes)
    function, wanted = (ast.copy_location(ast.Constant(value), node) for value in constants)
    return ast.copy_location(ast.Call(function, [node.value, node.slice, wanted], []), node)


def _element(container: Any, index: Any, attributes: frozenset[str | None]) -> Any:
    """Give `container[index]`. If only some fields of an array's record are wanted, it lacks the others."""
    fields = getattr(getattr(container, "element", None), "fields", None)
    if fields and attributes <= fields.keys():
        return container.fields_at(index, attributes)
    return impl.subscript(None, container, index)
