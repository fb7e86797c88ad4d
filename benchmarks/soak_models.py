"""A small file of each of several formats, for `benchmarks.soak`. They all need the same kernels."""

from importlib.util import find_spec
from pathlib import Path

CORNERS = "0 0 0", "1 0 0", "0 0 1", "0 1 0"
FACES = (0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)

OBJ = [*(f"v {corner}" for corner in CORNERS), *(f"f {a + 1} {b + 1} {c + 1}" for a, b, c in FACES)]
PLY = [
    *("ply", "format ascii 1.0", "element vertex 4", *(f"property float {axis}" for axis in "xyz")),
    *("element face 4", "property list uchar int vertex_indices", "end_header"),
    *CORNERS,
    *(f"3 {a} {b} {c}" for a, b, c in FACES),
]
USD = """#usda 1.0
(
    metersPerUnit = 1
    startTimeCode = 0
    endTimeCode = 24
)
def Mesh "sail" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points.timeSamples = {
        0: [(0, 0, 0), (1, 0, 0), (0, 1, 0)],
        24: [(0, 0, 0), (1, 0, 1), (0, 2, 0)],
    }
}"""
PBRT = """LookAt 0 1 5  0 0 0  0 1 0
Camera "perspective" "float fov" 40
WorldBegin
LightSource "infinite" "rgb L" [1 1 1]
Shape "sphere"
"""
MITSUBA = """<scene version="3.0.0">
<emitter type="constant"/>
<shape type="ply"><string name="filename" value="model.ply"/></shape>
</scene>"""


def write_models(folder: Path) -> dict[str, Path]:
    """Give the files by their suffixes. USD is among them only if its extra is installed."""
    texts = {"obj": "\n".join(OBJ), "ply": "\n".join(PLY), "pbrt": PBRT, "xml": MITSUBA}
    if find_spec("pxr"):
        texts["usda"] = USD
    paths = {suffix: folder / f"model.{suffix}" for suffix in texts}
    for suffix, path in paths.items():
        path.write_text(texts[suffix] + "\n")
    return paths
