"""Light tracing: connect points on emitters to the camera, for the frames of a changing view.

A lamp that is smaller than a pixel is seldom hit by one camera ray, and so flickers. Sampling the lights from
the lens finds it many times in every frame. The two techniques share each emitter by `LampSampling.weight`.
"""

import math

from core.bvh.triangle import relative_error
from core.device import Record, func
from core.device.language import u32, vec2, vec3
from core.device.math import clamp, dot, largest, length
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import RESOLVED, ShadowRay
from core.integrator.state.path_state import PathContribution
from core.integrator.state.queues import ShadowQueue
from core.integrator.state.wave import CAMERA_DIMENSION, LIGHT_DIMENSION
from core.realtime.frame import Size
from core.realtime.splats import OFF_FILM, Splats
from core.scene import Camera
from core.scene.links import ALL_GROUPS
from core.shading.camera.camera import DeviceCamera
from core.shading.lights.sample import LightSampleContext

VIEW_SHARE = 0.9  # Of the importance, which goes to the lights in the direction of the view.
# Light tracing begins to take an emitter at these, and takes all of it at twice these.
MIN_DENSITY = 2.0  # Light samples a pixel.
MIN_RADIANCE = 2.0  # After exposure.


class LampSampling(Record):
    """How the lights are sampled from a perspective camera, with a thin lens or none."""

    samples: int  # In a frame. With 0, camera rays keep all the light.
    pixel_area: float  # On the plane at distance 1.
    forward: vec3
    middle: vec3  # The direction of the middle of the picture, which lens shift turns from `forward`.
    spread: float  # The width of the view, as the GGX alpha of a highlight that covers it.
    exposure: float

    @staticmethod
    def of(camera: Camera, size: Size, samples: int, exposure: float) -> "LampSampling":
        width, height = size
        side = 2 * camera.half_height / height
        spread = min(side * math.hypot(width, height) / 4, 1.0)
        _, middle = camera.ray(0.5, 0.5, width / height)
        return LampSampling(samples, side * side, vec3(*camera.basis()[2]), vec3(*middle), spread, exposure)

    @func
    def context(self, on_lens: vec3) -> LightSampleContext:
        """The lens, as a glossy surface that faces the view."""
        return LightSampleContext(
            on_lens, u32(ALL_GROUPS), self.forward, VIEW_SHARE, self.middle, self.spread
        )

    @func
    def density(self, direction: vec3, pdf: float) -> float:
        """The light samples that a pixel expects, from their pdf by solid angle."""
        return self.samples * self.pixel_area * pdf * max(dot(direction, self.forward), 0.0) ** 3

    @func
    def may_take(self, radiance: vec3) -> bool:
        return self.samples > 0 and largest(radiance) * self.exposure > MIN_RADIANCE

    @func
    def weight(self, radiance: vec3, density: float) -> float:
        """The MIS weight of light tracing.

        Where an emitter fills a pixel, a camera ray has no noise at all. So light tracing takes only what it
        samples densely, and what is so bright that its noise does not show.
        """
        by_density = clamp(density / MIN_DENSITY - 1.0, 0.0, 1.0)
        return by_density * clamp(largest(radiance) * self.exposure / MIN_RADIANCE - 1.0, 0.0, 1.0)


@stage(counted=None)
def sample_lamps(
    shadow_rays: ShadowQueue, camera: DeviceCamera, lamps: LampSampling, splats: Splats, context: ShadeContext
) -> None:
    for sample in range(context.wave.paths):
        # Sample a point on the lens, and from there a light.
        world = context.world
        world.lights.local.is_for_camera = True
        sampler = context.wave.sampler(sample)
        from_lens, _ = camera.ray(vec2(0.5), sampler.uniform(CAMERA_DIMENSION).zw)
        origin = from_lens.origin
        bits = sampler.bits(LIGHT_DIMENSION)
        light = world.lights.sample(world.shapes, world.materials, lamps.context(origin), bits)

        # Queue a shadow ray, if a camera ray could hit that point too.
        context.state.contributions[sample] = PathContribution.zero()
        if light.pdf > 0.0 and light.uses_mis and not light.is_infinite:
            density = lamps.density(light.wi, light.pdf)
            weight = lamps.weight(light.radiance, density)
            if weight > 0.0 and splats.pixel(camera.film(origin, light.wi)) != OFF_FILM:
                direction = light.end - origin
                t_max = 1.0 - relative_error(length(direction), world.diameter)
                radiance = splats.limited(light.radiance) * (weight / density)
                shadow_rays.push(ShadowRay(origin, t_max, direction, sample, radiance, RESOLVED))


@stage(counted=None)
def splat_lamps(
    shadow_rays: ShadowQueue, camera: DeviceCamera, splats: Splats, context: ShadeContext
) -> None:
    """Add what `connect` has delivered to the pixels where it shows."""
    for slot in range(shadow_rays.count()):
        ray = shadow_rays.load(slot)
        radiance = context.state.contributions[ray.path].radiance
        pixel = splats.pixel(camera.film(ray.origin, ray.direction))
        if largest(radiance) > 0.0 and pixel != OFF_FILM:
            splats.add(pixel, radiance, context.wave.sampler(ray.path).uniform(CAMERA_DIMENSION).x)
