"""Random numbers, and turning them into choices and points."""
