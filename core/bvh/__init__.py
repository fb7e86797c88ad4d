"""Finding what a ray hits: primitives, the trees over them, and traversal.

A builder (`lbvh`, `ploc`, `ploc_plus_plus` or `hploc`) joins the leaves of a `BinaryTree`, with `splitting`
before and `reinsertion` after it for a refined one. `collapse` turns that into a `WideTree`, and `traversal`
walks it. `build` is the place to start reading.
"""
