"""What the scene description languages of pbrt and Mitsuba share.

A reader parses its files into `Entity`s, and turns those into a `Description`, in the file's own space and
with no image read. `DescriptionImporter` makes Wavelight's objects, cameras and environment of that.
"""
