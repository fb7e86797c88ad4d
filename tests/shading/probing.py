"""Sampling and evaluating a material's BSDF from Python."""

import numpy as np

from core.device import Array, kernel
from core.device.language import vec3
from core.scene.features import SceneFeatures
from core.scene.material import DELTA_ALPHA
from core.shading.bsdf import BsdfSample
from core.shading.lobes.albedo import ALBEDO_FILE, GRAZING, SHEEN, SIDE, Albedos
from core.shading.lobes.lobe import Evaluation
from core.shading.material import Materials
from core.shading.principled import BsdfContext, principled
from core.shading.sampling.sampler import Sampler
from core.upload.materials import upload_albedos, upload_materials
from tests.shading.chi_square import SAMPLES

ALL_LOBES = SceneFeatures(layered=True, translucent=True, subsurface=True)


@kernel
def _sample(samples: Array[BsdfSample], materials: Materials, at: BsdfContext, albedos: Albedos) -> None:
    for i in range(SAMPLES):
        bsdf = principled(materials.parameters[0], at, albedos, ALL_LOBES)
        samples[i] = bsdf.sample(Sampler(i, 0, 0, False).uniform(0).xyz, vec3(0.0))


@kernel
def _evaluate(
    results: Array[Evaluation],
    wi: Array[vec3],
    n: int,
    materials: Materials,
    at: BsdfContext,
    albedos: Albedos,
) -> None:
    for i in range(n):
        results[i] = principled(materials.parameters[0], at, albedos, ALL_LOBES).evaluate(wi[i])


def _setting(material, wo, from_front, coat_normal):
    eta = material.ior if from_front else 1 / material.ior
    return upload_materials([material], SceneFeatures()), BsdfContext(
        vec3(*wo), vec3(*coat_normal), eta, DELTA_ALPHA
    )


def sample(material, wo, from_front=True, coat_normal=(0, 0, 1)):
    samples = Array[BsdfSample].empty(SAMPLES)
    _sample(samples, *_setting(material, wo, from_front, coat_normal), upload_albedos())
    return samples.to_numpy()


def evaluate(material, wo, wi, from_front=True, coat_normal=(0, 0, 1), compensated=True):
    albedos = upload_albedos()
    if not compensated:  # Microfacet lobes that seem to lose nothing get nothing back.
        tables = np.load(ALBEDO_FILE).reshape(-1, SIDE * SIDE)
        tables[np.arange(len(tables)) != SHEEN] = 1
        tables[GRAZING] = 0
        albedos = Albedos(Array[float].of(tables))
    results, directions = Array[Evaluation].empty(len(wi)), Array[vec3].of(np.asarray(wi))
    _evaluate(results, directions, len(wi), *_setting(material, wo, from_front, coat_normal), albedos)
    return results.to_numpy()


def at_angle(degrees):
    angle = np.radians(degrees)
    return np.array([0.6 * np.sin(angle), 0.8 * np.sin(angle), np.cos(angle)])
