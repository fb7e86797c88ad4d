"""Small files of each format, and ways to compare what they load as."""

import io
import struct
import zipfile
from dataclasses import fields, replace

import numpy as np
from PIL import Image

from core.scene import CUBE

MTL = """newmtl red paint
Kd 0.5 0.25 0.125
Ks 0.25 0.25 0.25
Ns 30
newmtl wood
map_Kd -s 2 3 1 -o 0.5 0.25 0 wood grain.png
"""
OBJ = """# A square and a triangle
mtllib the paints.mtl
v 0 0 0
v 1.5 0 0
v 1.5 1 0
v 0 1 0
vt 0 0
vt 1 0.25
vn 0 0 2
o the board
usemtl red paint
f 1 2 3 4
g lid
usemtl wood
f 1/1/1 2/2/1 -2/-1/-1
"""
PYRAMID = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (1, 1, 3)], np.float32)
PYRAMID_FACES = [(3, 2, 1, 0), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4)]
COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255), (128, 128, 128), (10, 13, 10)]
TEXELS = np.array([[(200, 100, 50, 255), (10, 20, 30, 128)]], np.uint8)


def png(pixels=TEXELS):
    file = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def ply(form="ascii", faces=PYRAMID_FACES, comment="A pyramid"):
    header = f"""ply
format {form} 1.0
comment {comment}
element vertex 5
property float x
property float y
property float z
property uchar red
property uchar green
property uchar blue
element face {len(faces)}
property list uchar int vertex_indices
property short flags
end_header
""".encode()
    rows = [("3f3B", (*point, *color)) for point, color in zip(PYRAMID.tolist(), COLORS, strict=True)]
    rows += [(f"B{len(face)}ih", (len(face), *face, 7)) for face in faces]
    if form == "ascii":
        return header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows).encode()
    order = "<" if "little" in form else ">"
    return header + b"".join(struct.pack(order + layout, *row) for layout, row in rows)


def binary_stl(header=b"", word=0):
    facets = [struct.pack("<12fH", 0, 0, 0, *row.ravel(), word) for row in CUBE.positions[CUBE.triangles]]
    return header.ljust(80) + struct.pack("<I", 12) + b"".join(facets)


def text_stl(name="cube"):
    corners = "   vertex {} {} {}\n" * 3
    facet = f" facet normal 0 0 0\n  outer loop\n{corners}  endloop\n endfacet\n"
    facets = "".join(facet.format(*row.ravel()) for row in CUBE.positions[CUBE.triangles])
    return f"solid {name}\n{facets}endsolid {name}\n".encode()


def model_3mf(resources, build='<item objectid="1"/>', unit="meter"):
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<model unit="{unit}" xmlns="{schemas}/core/2015/02" xmlns:m="{schemas}/material/2015/02"
 xmlns:p="{schemas}/production/2015/06"><resources>{resources}</resources><build>{build}</build></model>"""


def object_3mf(*triangles, keys='id="1" name="tile"'):
    """One triangle for each string of attributes, all at the same place."""
    vertices = '<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="2" z="0"/>'
    faces = "".join(f'<triangle v1="0" v2="1" v3="2" {more}/>' for more in triangles or [""])
    return (
        f"<object {keys}><mesh><vertices>{vertices}</vertices><triangles>{faces}</triangles></mesh></object>"
    )


PAINTED_3MF = model_3mf(
    """<basematerials id="5"><base name="red" displaycolor="#FF0000"/>
    <base name="b" displaycolor="#0000ffFF"/>
    </basematerials><m:colorgroup id="6"><m:color color="#00FF00"/><m:color color="#808080"/></m:colorgroup>
    <m:texture2d id="7" path="/3D/Wood.png" tilestyleu="clamp"/>
    <m:texture2dgroup id="8" texid="7"><m:tex2coord u="0" v="0"/><m:tex2coord u="1" v="0.25"/>
    </m:texture2dgroup>
    <m:compositematerials id="9" matid="5" matindices="0 1"><m:composite values="1 3"/></m:compositematerials>
    <m:multiproperties id="10" pids="5 6"><m:multi pindices="0 1"/></m:multiproperties>"""
    + object_3mf(
        *(
            "",
            'pid="6" p1="0" p2="1" p3="0"',
            'pid="8" p1="0" p2="1" p3="1"',
            'pid="9" p1="0"',
            'pid="10" p1="0"',
        ),
        keys='id="1" name="tile" pid="5" pindex="0"',
    )
)


def package_3mf(model=PAINTED_3MF, **others):
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    relationships = f'<Relationships><Relationship Target="/3D/a.model" Type="{kind}"/></Relationships>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        entries = {"_rels/.rels": relationships, "3D/a.model": model, "3D/wood.png": png()}
        for name, content in (entries | {f"3D/{n}.model": text for n, text in others.items()}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def world_corners(placed):
    """Triangles × 3 × 3."""
    points = placed.shape.positions @ placed.transform[:3, :3].T + placed.transform[:3, 3]
    return points[placed.shape.triangles]


def at_corners(placed, attribute):
    return getattr(placed.shape, attribute)[placed.shape.triangles]


def appearance(scene):
    """All that decides its picture, as values that can be compared."""
    described = []
    for placed in scene.objects:
        arrays = [getattr(placed.shape, field.name) for field in fields(placed.shape)] + [placed.transform]
        textures = placed.material.textures
        arrays += [
            array for each in textures.values() for array in (each.pixels, np.array(each.uv_transform))
        ]
        bare = replace(placed.material, name="", **dict.fromkeys(textures))
        described.append((bare, [None if array is None else array.tolist() for array in arrays]))
    return described
