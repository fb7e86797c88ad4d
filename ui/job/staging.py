"""Putting a scene on a floor, as `--floor` asks, and the studio in which the window shows a bare model."""

from dataclasses import replace
from operator import truediv

from core import Environment, Scene, Sky, Studio
from core.scene.document import Id, Node
from core.scene.floor import floor_under
from core.scene.framing import frame_box, frame_closely
from core.scene.subject import subject_bounds


def on_floor(scene: Scene) -> tuple[Scene, Id]:
    """Give the scene on a floor, and the id of the floor's node."""
    placed = floor_under(scene.objects)
    floor = Node(placed.name, placed)
    return scene.with_document(scene.current_document().with_nodes([floor])), floor.id


def is_bare_model(scene: Scene) -> bool:
    """Whether it is a model's file that has neither a camera nor a sky dome, and so no picture in mind."""
    is_model = bool(scene.files) and scene.files[0].suffix.lower() != ".json"
    return is_model and not scene.cameras and not any(o.material.is_backdrop for o in scene.objects)


def framed(model: Scene, resolution: tuple[int, int], *, closely: bool) -> Scene:
    """Frame a bare model for an image of that size. Its own camera serves any image that is no narrower."""
    aspect = truediv(*resolution)
    if closely:
        return replace(model, camera=frame_closely(model.objects, aspect))
    if aspect < truediv(*model.settings.resolution):
        return replace(model, camera=frame_box(*subject_bounds(model.objects), aspect))
    return model


def in_studio(model: Scene, resolution: tuple[int, int]) -> tuple[Scene, Id]:
    """Give a bare model a closer camera and a floor. The studio replaces no environment of its own."""
    environment = Environment(Studio()) if model.environment == Environment(Sky()) else model.environment
    return on_floor(replace(framed(model, resolution, closely=True), environment=environment))


def out_of_studio(scene: Scene, floor: Id) -> Scene:
    if isinstance(scene.environment.source, Studio):
        scene = replace(scene, environment=replace(scene.environment, source=Sky()))
    return scene.with_document(scene.document.without([floor]))
