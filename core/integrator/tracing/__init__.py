"""Finding what rays hit.

A `Tracer` builds an acceleration structure and traces whole queues: `software`, `optix` or `brute_force`.
A stage that traces a few rays from within its own kernel asks a `RayQuery`, with a `HitFilter` of its choice.
"""
