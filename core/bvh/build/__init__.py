"""Building a BVH on the device. Start reading at `builders.py`.

A builder (`lbvh`, `ploc`, `ploc_plus_plus` or `hploc`) joins the leaves of a `BinaryTree`, with `splitting`
before and `reinsertion` after it for a refined one. `collapse` turns that into the `WideTree` that rays walk.
"""
