"""Finding what a ray hits: primitives, the trees over them, and traversal.

A builder makes a `BinaryTree`, `collapse` turns that into a `WideTree`, and `traversal` walks it.
"""
