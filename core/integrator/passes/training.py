"""Training for path guiding: credit each logged vertex with the light that its samples have led to."""

from core.device import Array, Record, func
from core.device.language import select, vec2, vec3
from core.device.math import is_finite
from core.guiding.field import NOT_LEARNT, GuidingField
from core.guiding.log import LOGGED_BOUNCES, NO_DIRECTION, TrainingLog
from core.guiding.moments import (
    FIRST_CHOICE,
    FIRST_DIRECTION,
    FIRST_POINT,
    LIT,
    LIT_SQUARED,
    SCATTERED,
    SCATTERED_SQUARED,
    WEIGHT_SQUARED,
    Sums,
)
from core.guiding.partition import NO_SITE, Site
from core.integrator.estimator.guide import film_site, importance_of, sample_camera_distance
from core.integrator.stage import stage
from core.integrator.state.path import TERMINATED
from core.integrator.state.path_state import PathContribution
from core.integrator.state.queues import PathQueue
from core.integrator.state.wave import RAY_DIMENSION, Wave


class Training(Record):
    """What a wave of training paths fills. Each is an active pixel of its own, numbered within its pass."""

    log: TrainingLog
    sums: Sums
    brightness: float  # The image's typical one.
    sites: Array[Site]  # The vertices of some paths, from which the next partition is made.
    site_stride: int  # Every path whose number is a multiple of this gives its own.
    estimates: Array[vec2]  # What each path has found, and how much of that the camera saw directly.
    guides_distances: bool  # Of camera rays in media.


@stage()
def log_radiance(
    paths: PathQueue, contributions: Array[PathContribution], log: TrainingLog, bounce: int, is_after: bool
) -> None:
    """Note what each path has found so far. It runs before the bounce's shadow rays, and again after them."""
    for slot in range(paths.count()):
        path = paths.load(slot).id
        if path != TERMINATED:
            index = log.index(path, bounce)
            found = _brightness(contributions[path].radiance)
            before = found
            if is_after:
                before = log.radiances[index].x
            log.radiances[index] = vec2(before, found)


@stage()
def train_field(
    contributions: Array[PathContribution], wave: Wave, field: GuidingField, to: Training
) -> None:
    for path in range(wave.paths):
        found = _brightness(contributions[path].radiance)
        number = wave.first_pixel + path
        to.estimates[number] = vec2(found, to.log.radiances[to.log.index(path, 0)].x)
        scale = importance_of(path, wave, field) / to.brightness

        for bounce in range(LOGGED_BOUNCES + 1):
            site = Site(vec3(0.0), NO_SITE)
            if bounce < LOGGED_BOUNCES:
                index = to.log.index(path, bounce)
                if to.log.weights[index] > 0.0 and is_finite(found):
                    site = to.log.vertices[index].site()
                    before, after = to.log.radiances[index]
                    _credit(index, bounce, scale * (after - before), scale * (found - after), field, to)
            elif to.guides_distances and is_finite(found):
                site = film_site(path, wave)
                _credit_camera_distance(path, site, scale * found, wave, field, to.sums)
            if number % to.site_stride == 0:
                to.sites[number // to.site_stride * (LOGGED_BOUNCES + 1) + bounce] = site


@func
def _credit(index: int, bounce: int, lit: float, scattered: float, field: GuidingField, to: Training) -> None:
    """A contribution's square, times the density that it was drawn with, estimates the integrand's square."""
    sums = to.sums
    vertex = to.log.vertices[index]
    weight = to.log.weights[index]
    bins = vertex.bins()

    # The vertex has sampled with a cell of the field, and teaches one of the next partition.
    key = field.partition.grid.key(vertex.site())
    old_cell = field.partition.cell_of(key)
    cell = sums.partition.cell_of(key)
    survival, light_survival = field.cells[old_cell].survivals(weight, bounce)
    sums.add(cell, WEIGHT_SQUARED, weight**2)

    if scattered > 0.0:
        sums.add(cell, SCATTERED, scattered)
        sums.add(cell, SCATTERED_SQUARED, scattered**2 * select(survival == NOT_LEARNT, 1.0, survival))
        if bins.direction != NO_DIRECTION:
            sums.add(cell, FIRST_DIRECTION + bins.direction, scattered)

    if lit > 0.0:
        square = lit**2 * light_survival
        sums.add(cell, LIT, lit)
        sums.add(cell, LIT_SQUARED, square)
        sums.add(cell, FIRST_CHOICE + bins.choice, square * field.choices.density(old_cell, bins.choice))
        sums.add(cell, FIRST_POINT + bins.point, square * field.points.density(old_cell, bins.point))


@func
def _credit_camera_distance(
    path: int, site: Site, found: float, wave: Wave, field: GuidingField, sums: Sums
) -> None:
    sample = sample_camera_distance(path, wave.sampler(path).bits(RAY_DIMENSION).x, wave, field)
    cell = sums.partition.cell_at(site)
    sums.add(cell, LIT, found)
    sums.add(cell, LIT_SQUARED, found**2)
    sums.add(cell, FIRST_CHOICE + sample.bin, found**2 * sample.density)


@func
def _brightness(radiance: vec3) -> float:
    return (radiance.x + radiance.y + radiance.z) / 3.0
