"""What the gallery and the depth-of-field scene are made of."""
