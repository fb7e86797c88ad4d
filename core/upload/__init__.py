"""From a `Scene` to the records that kernels read. This runs on the host, in numpy."""
