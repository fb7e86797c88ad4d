"""What paths carry, and where it is kept.

`path` has the records that move from queue to queue, and `path_state` those that stay put under a path's id.
`queues` and `buffers` hold them in device memory, and `registers` in a megakernel's thread. `wave` maps a
path's id to its pixel and its random numbers, and `context` has what all the paths of a bounce share.
"""
