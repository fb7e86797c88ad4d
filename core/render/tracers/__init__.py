"""Which tracer a renderer uses. `choice` builds it, and for `auto` follows the verdict of a `trial`."""
