"""Building a BVH on the device. Start reading at `builders.py`.

A builder (`lbvh`, `ploc`, `ploc_plus_plus` or `hploc`) joins the leaves of a `BinaryTree`. A refined build
adds `splitting` before it and `reinsertion` after it. `collapse` turns the result into the `WideTree` that
rays traverse.
"""
