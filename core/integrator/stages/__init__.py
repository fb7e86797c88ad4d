"""The stages that every scene has, in the order in which a path meets them.

generate        a camera ray for each sample
extend          the closest hit of each path's ray
shade_surface   a light sample and a BSDF sample at each hit
shade_emission  the light that rays have hit
connect         the light samples that are not occluded
accumulate      each pixel's finished paths, into the film

`vignette` is the one exception: it runs only for a real lens, where the image has alpha.
"""
