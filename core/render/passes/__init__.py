"""Images beside the film: the denoiser's guides, AOVs, picking and the views. Start at `render_pass.py`."""
