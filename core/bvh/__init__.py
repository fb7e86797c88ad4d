"""Ray intersection: primitives, the wide BVH over them, and its traversal. `build` makes the trees."""
