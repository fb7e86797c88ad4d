"""NVIDIA OptiX, which comes with the driver, and drives a card's ray-tracing cores if it has any.

`abi` loads and calls it, `accel` builds its trees, and `pipeline` compiles device functions as its programs.
Those call the functions of `intrinsics`.
"""
