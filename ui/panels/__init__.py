"""What Dear ImGui draws over the image. `panel.py` assembles the sections, which have a file each."""
