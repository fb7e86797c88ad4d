"""Images beside the film: the denoiser's features, AOVs, picking and the views. Start at `render_pass.py`."""
