"""Wavefront path tracing (Laine, Karras and Aila 2013). Start reading at `wavefront.py`.

Each stage is one parallel loop over a queue, in a file of its own.
"""
