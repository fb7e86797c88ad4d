"""Just enough of Blender's data for the conversions, with Blender's defaults."""

import math

import numpy as np

from blender.placement import Placed, to_y_up

LEVEL = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])  # Turns a camera or a light from straight down to +Y.


class Data:
    """As in Blender, one is equal only to itself."""

    def __init__(self, **attributes):
        vars(self).update(attributes)

    def but(self, **attributes):
        return Data(**vars(self) | attributes)


def matrix(position=(0, 0, 0), axes=None):
    result = np.eye(4)
    result[:3, 3], result[:3, :3] = position, np.eye(3) if axes is None else axes
    return result


def place(data=None, position=(0, 0, 0), axes=None, name="thing", receivers=None, instancer=None):
    thing = Data(
        name=name,
        visible_camera=False,
        is_shadow_catcher=False,
        light_linking=Data(receiver_collection=receivers),
    )
    return Placed(thing, data, to_y_up(matrix(position, axes)), instancer)


DOF = Data(
    use_dof=False,
    focus_object=None,
    focus_subtarget="",
    focus_distance=10,
    aperture_fstop=2.8,
    aperture_blades=0,
    aperture_rotation=0,
    aperture_ratio=1,
)
LENS = Data(
    type="PERSP",
    lens=50,
    ortho_scale=6,
    sensor_fit="AUTO",
    sensor_width=36,
    sensor_height=24,
    shift_x=0,
    shift_y=0,
    clip_start=float(np.float32(0.1)),
    dof=DOF,
)
RENDER = Data(
    engine="CYCLES",
    resolution_x=1920,
    resolution_y=1080,
    resolution_percentage=100,
    pixel_aspect_x=1,
    pixel_aspect_y=1,
    film_transparent=False,
    use_border=False,
)
VIEW = Data(view_transform="AgX", look="None", exposure=0, gamma=1, use_curve_mapping=False)
CYCLES = Data(samples=4096, max_bounces=12, film_transparent_glass=False)
SCENE = Data(render=RENDER, view_settings=VIEW, cycles=CYCLES, world=None)

LIGHT = Data(color=(1, 1, 1), energy=10, node_tree=None)
POINT = LIGHT.but(type="POINT", shadow_soft_size=0)
SPOT = POINT.but(type="SPOT", spot_size=math.pi / 4, spot_blend=0.15)
SUN = LIGHT.but(type="SUN", angle=0)
AREA = LIGHT.but(type="AREA", shape="SQUARE", size=1, size_y=0.25, spread=float(np.float32(math.pi)))


def collection(include=(), exclude=()):
    """Of placed things and other collections."""
    states = [(member, "INCLUDE") for member in include] + [(member, "EXCLUDE") for member in exclude]
    objects = {member.object: state for member, state in states if isinstance(member, Placed)}
    children = {member: state for member, state in states if isinstance(member, Data)}
    return Data(
        name="receivers",
        objects=list(objects),
        children=list(children),
        all_objects=[*objects, *(thing for child in children for thing in child.all_objects)],
        collection_objects=[Data(light_linking=Data(link_state=state)) for state in objects.values()],
        collection_children=[Data(light_linking=Data(link_state=state)) for state in children.values()],
    )


class Inputs(dict):
    def __iter__(self):
        return iter(self.values())

    def __missing__(self, index):
        return list(self.values())[index]


def node(kind, inputs=None, output="Out", **attributes):
    """An input is a value, or the node that feeds it."""
    made = Data(type=kind, name=kind.title(), mute=False, inputs=Inputs(), **attributes)
    made.output = Data(name=output, node=made, type="ANY")
    for name, value in (inputs or {}).items():
        made.inputs[name] = socket = Data(default_value=value, links=[], type="ANY")
        if isinstance(value, Data):
            socket.links.append(
                Data(from_node=value, from_socket=value.output, is_muted=False, is_valid=True)
            )
    return made


def shaded(owner, surface, volume=None):
    output = node("OUTPUT", {"Surface": surface, "Volume": volume})
    return owner.but(use_nodes=True, node_tree=Data(get_output_node=lambda target: output))
