"""The optional stages for participating media, in scenes with the feature `media`.

`init_volume_stack` finds the media around the camera, `sample_distance` takes each path through those on its
ray, and `shade_volume` scatters it there. Delta and ratio tracking themselves are in `core/shading/media`.
"""
