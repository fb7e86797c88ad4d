"""Random edits of the kinds that the viewport makes, and what must be the same after saving them."""

from dataclasses import fields, replace
from math import inf

import numpy as np

from core.scene import Camera, DirectionalLight, Environment, Material, Medium, PointLight, Sky, SpotLight
from core.scene.idle import idle_fields
from core.scene.material import ALPHA_MODES, TEXTURE_SLOTS, VISIBILITIES
from core.settings import OF_THE_JOB, SETTINGS

NAMES = ("", "leg", "leg#2", "100% crème ##1")


def assert_same(first, second):
    assert len(first.objects) == len(second.objects)
    for a, b in zip(first.objects, second.objects, strict=True):
        assert _comparable(a) == _comparable(b)
    assert first.lights == second.lights
    assert (first.camera, first.cameras) == (second.camera, second.cameras)
    assert (first.settings, first.output_name) == (second.settings, second.output_name)
    assert values_of(first.environment) == values_of(second.environment)
    assert values_of(first.medium) == values_of(second.medium)


def _comparable(part):
    links = part.light_group, part.light_mask
    return part.name, links, part.transform.tolist(), values_of(part.shape), values_of(part.material)


def values_of(part):
    """Meshes, images and grids are equal only to themselves, so their bytes stand in for them."""
    if isinstance(part, np.ndarray):
        return part.tobytes()
    if not hasattr(part, "__dataclass_fields__"):
        return part
    return {
        field.name: values_of(getattr(part, field.name)) for field in fields(part) if field.name != "file"
    }


def with_objects(scene, indices, **changes):
    chosen = set(indices)
    objects = (replace(o, **changes) if i in chosen else o for i, o in enumerate(scene.objects))
    return replace(scene, objects=tuple(objects))


def users(scene, material):
    return [index for index, part in enumerate(scene.objects) if part.material is material]


def edit(scene, rng):
    edits = [_move, _link, _repaint, _repaint, _repaint, _relight, _relight, _look, _set, _fog]
    return rng.choice(edits)(scene, rng)


def _triple(rng, low=0, high=1):
    return tuple(rng.uniform(low, high) for _ in range(3))


def _some(scene, rng):
    """One object, all that share its material, or all of those but one."""
    index = rng.randrange(len(scene.objects))
    sharing = users(scene, scene.objects[index].material)
    return rng.choice([[index], sharing, sharing, sharing[1:] or sharing])


def _move(scene, rng):
    index = rng.randrange(len(scene.objects))
    transform = scene.objects[index].transform.copy()
    for column in rng.choice([[3], range(4)]):
        transform[:3, column] = _triple(rng, -3, 3)
    return scene.moved({index: transform})


def _link(scene, rng):
    change = rng.choice([{"light_group": rng.randrange(3)}, {"light_mask": rng.getrandbits(32) | 1}])
    return with_objects(scene, _some(scene, rng), **change)


def _repaint(scene, rng):
    indices = _some(scene, rng)
    material = rng.choice([scene.objects[indices[0]]] * 2 + [rng.choice(scene.objects)]).material
    for _ in range(rng.randrange(4)):
        common = [
            "base_color",
            "roughness",
            "emission",
            "opacity",
            "attenuation_distance",
            *("medium", "surfaceless", "dispersion", "subsurface_radius"),
            *material.textures,
        ]
        name = rng.choice(rng.choice([common, [field.name for field in fields(Material)]]))
        value = _other_medium(material.medium, scene, rng) if name == "medium" else _material_value(name, rng)
        material = replace(material, **{name: value})
    if idle := idle_fields(material):  # These would rightly get a warning.
        material = replace(material, **{name: getattr(Material, name) for name in idle})
    return with_objects(scene, indices, material=material)


def _material_value(name, rng):
    default = getattr(Material, name)
    special = {
        "name": NAMES,
        "alpha_mode": ALPHA_MODES,
        "visibility": VISIBILITIES,
        "attenuation_distance": (inf, rng.random()),
        "emission": (_triple(rng, 0, 50), (0, 0, 0)),
    }
    if name in special:
        return rng.choice(special[name])
    if name in TEXTURE_SLOTS:
        return None
    if isinstance(default, tuple):
        return _triple(rng)[: len(default)]
    return rng.random() < 0.5 if isinstance(default, bool) else rng.random()


def _fog(scene, rng):
    return replace(scene, medium=_other_medium(scene.medium, scene, rng))


def _other_medium(medium, scene, rng):
    media = [scene.medium, *(placed.material.medium for placed in scene.objects)]
    values = {
        **{name: _triple(rng, 0, 9) for name in ("sigma_a", "sigma_s", "emission")},
        **{name: rng.choice([0, rng.random()]) for name in ("g", "density")},
        "grid": rng.choice([None, *(other.grid for other in media if other)]),
    }
    changes = dict(rng.sample(list(values.items()), rng.randrange(4)))
    return replace(medium or Medium(), **changes) if rng.random() < 0.8 else None


def _relight(scene, rng):
    lights = list(scene.lights)
    color, place, name = _triple(rng, 0, 90), _triple(rng, -5, 5), rng.choice(NAMES)
    new = rng.choice(
        [
            PointLight(position=place, intensity=color, range=rng.choice([inf, 9.1]), name=name),
            SpotLight(position=place, intensity=color, inner_angle=rng.random(), radius=0.1, name=name),
            DirectionalLight(irradiance=color, direction=place, angle=rng.random(), group=2, name=name),
        ]
    )
    index = rng.randrange(len(lights)) if lights else None
    match rng.choice(["add", "insert", "delete", "replace", "edit", "edit"]) if lights else "add":
        case "add":
            lights.append(new)
        case "insert":
            lights.insert(index, rng.choice([new, *lights]))
        case "delete":
            del lights[index]
        case "replace":
            lights[index] = replace(new, name=lights[index].name)
        case "edit":
            shared = [key for key in vars(new) if hasattr(lights[index], key) and key != "outer_angle"]
            key = rng.choice(shared)
            lights[index] = replace(lights[index], **{key: getattr(new, key)})
    return replace(scene, lights=tuple(lights))


def _look(scene, rng):
    camera = Camera(
        eye=_triple(rng, 2, 9),
        look_at=_triple(rng),
        up=rng.choice([Camera.up, _triple(rng)]),
        fov_y=rng.uniform(10, 120),
        lens=rng.choice(["thin", "pinhole"]),
        aperture=rng.choice([0, rng.random()]),
        name=rng.choice(NAMES),
        **{key: rng.choice([None, rng.uniform(1, 2)]) for key in ("view_height", "focus", "aspect")},
    )
    cameras = rng.choice([scene.cameras, (*scene.cameras, camera), scene.cameras[1:]])
    source = rng.choice([(0, 0, 0), _triple(rng), Sky(sun_elevation=rng.uniform(0, 90))])
    environment = Environment(source, rng.choice([1, rng.random()]), rng.choice([0, rng.random()]))
    return replace(scene, camera=camera, cameras=cameras, environment=environment)


def _set(scene, rng):
    name = rng.choice([name for name in SETTINGS if name not in OF_THE_JOB])
    return replace(scene, settings=replace(scene.settings, **{name: other_setting(scene.settings, name)}))


def other_setting(settings, name):
    value, setting = getattr(settings, name), SETTINGS[name]
    if setting.choices:
        return next(choice for choice in setting.choices if choice != value)
    if isinstance(value, bool):
        return not value
    if isinstance(value, tuple):
        return value[::-1]
    if name == "background":
        return "" if value else "#102030"
    if name == "white_balance" and not value:
        return 3200.5
    step = 1 if isinstance(value, int) else 1 / 3
    return value + step if value + step <= setting.limits[1] else value - step
