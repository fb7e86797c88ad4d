"""Rendering an animation to numbered images or a video. Start at `job.py`.

- `sequence` says what to render, and `frame_renderer` renders it frame by frame.
- `output` writes and encodes beside that. A finished frame is a file at once, which is what resuming needs.
- `frame_files` keeps the frames of different jobs apart, and `frame_image` is the file of one frame.
"""
