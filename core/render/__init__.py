"""The renderer, its resources on the device, its choice of samples and its passes. Start at `renderer.py`."""
