"""A scene as kernels see it."""

from core.device import Record
from core.scene.features import SceneFeatures
from core.shading.hit_filters import SolidPanes
from core.shading.lights.selection import Lights
from core.shading.lobes.albedo import Albedos
from core.shading.material import Materials
from core.shading.media.medium import Media
from core.shading.shapes import Shapes
from core.shading.spectrum import Spectrum


class World(Record):
    shapes: Shapes
    materials: Materials
    lights: Lights
    media: Media
    albedos: Albedos
    spectrum: Spectrum
    first_bulb: int  # The objects from here on are lights' bulbs, which cast no shadow.
    panes: SolidPanes
    has_casters: bool
    diameter: float  # An upper bound on the distance between any two points of the objects.

    @property
    def features(self) -> SceneFeatures:
        return self.materials.features
