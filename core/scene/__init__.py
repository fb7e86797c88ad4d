"""What a scene is: frozen dataclasses and numpy arrays, with no device behind them."""

from core.scene.area_light import AreaLight
from core.scene.camera import Camera
from core.scene.environment import Environment, EnvironmentMap
from core.scene.lights import DirectionalLight, Light, PointLight, SpotLight
from core.scene.material import Material
from core.scene.medium import DensityGrid, Medium
from core.scene.scene import Scene
from core.scene.shapes import CUBE, SPHERE, Mesh, SceneObject, Sphere
from core.scene.sky import Sky
from core.scene.studio import Studio
from core.scene.texture import Texture, Wrap

__all__ = [
    "CUBE",
    "SPHERE",
    "AreaLight",
    "Camera",
    "DensityGrid",
    "DirectionalLight",
    "Environment",
    "EnvironmentMap",
    "Light",
    "Material",
    "Medium",
    "Mesh",
    "PointLight",
    "Scene",
    "SceneObject",
    "Sky",
    "Sphere",
    "SpotLight",
    "Studio",
    "Texture",
    "Wrap",
]
