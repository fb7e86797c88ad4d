"""Training the guiding field of an image, and deciding which of its samples use it."""
