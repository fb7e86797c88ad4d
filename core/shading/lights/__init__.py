"""Light sampling: choosing a light and a direction towards it, and the pdf of having done so.

Read from the top. `selection` chooses a source: the environment, an infinite light, or a group of local
lights. `local` chooses within a group, by the light BVH of `bvh`. What is chosen there is an emissive
primitive, which `area` samples, or an analytic light. `light` has the protocol of analytic lights, and
`kinds` dispatches among them.

Points and directions are in world space unless a comment says otherwise. A *receiver* is the path vertex that
is being lit. From there, the unit vector `wi` points towards a light, and `wo` back along the path.
`to_receiver` is `-wi`.
"""
