"""Spreading a frame over the workers of a Ray cluster. Ray is optional, and imported only when connecting."""
