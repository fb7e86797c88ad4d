"""Light between surfaces: what a medium holds, how far light gets in it, and where it turns."""
