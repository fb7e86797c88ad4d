"""The optional stages that add no light. They fill the images of `core/render/passes`."""
