"""The terminal that Wavelight runs in: its output, and its signals."""
