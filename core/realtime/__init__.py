"""From one noisy sample a pixel to a clean picture of a changing view. Nothing here touches the film.

    frame.py         what the integrator delivers: radiance, and a G-buffer of first hits
    motion.py        motion vectors
    accumulation.py  averages each surface's light over the last frames
    atrous.py        a cheap spatial filter, where Open Image Denoise is too slow or absent
    resolve.py       temporal anti-aliasing and upscaling
    splats.py        tiny lamps, which light tracing draws

`pipeline.py` runs them in that order, and `core/render/frames.py` traces the frames. Their paths end early
in the hash grid of `radiance_cache.py`.
"""
