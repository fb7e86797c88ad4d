"""Following the links of a shader node tree."""

from typing import Any


def source(socket: Any) -> Any:
    """The output that feeds an input, past reroutes and muted nodes, or None."""
    link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
    if link is None:
        return None
    node = link.from_node
    if node.type == "REROUTE":
        return source(node.inputs[0])
    if node.mute:
        through = [inner.from_socket for inner in node.internal_links if inner.to_socket == link.from_socket]
        return source(through[0]) if through else None
    return link.from_socket


def feeder(socket: Any) -> Any:
    """The node that feeds an input, or None."""
    output = source(socket)
    return output and output.node


def constant(socket: Any) -> Any:
    """The value of an input, or None if nodes compute it."""
    output = source(socket)
    if output is None:
        return socket.default_value
    is_plain = output.node.type in ("RGB", "VALUE") and output.type == socket.type
    return output.default_value if is_plain else None


def output_node(owner: Any) -> Any:
    """That of a world, a light or a material, or None if it does without nodes."""
    return owner.node_tree.get_output_node("CYCLES") if owner.node_tree and owner.use_nodes else None
