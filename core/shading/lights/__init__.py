"""What emits, and how to aim at it.

Each kind of light has `sample`, which gives a `LightSample`, and a way to find the pdf of a direction that
was found otherwise. `selection` chooses among the environment, the suns and the groups of local lights, and
`tree` chooses within a group.
"""
