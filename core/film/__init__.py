"""The image that samples accumulate in, and how it becomes colours on a screen."""
