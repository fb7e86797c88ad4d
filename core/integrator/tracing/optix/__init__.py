"""Tracing with OptiX, for the hits that the software tree would find.

OptiX only proposes hits. The `programs` weigh each with the software's own triangle test, any-hit filter and
rule for ties. `trees` builds what it traverses, and `twins` finds the primitives that can tie.
"""
