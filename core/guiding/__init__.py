"""Path guiding's data: cells in space, and what each has learnt about where its light comes from."""
