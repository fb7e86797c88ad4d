"""Polygon meshes as files hold them, and the steps from there to a `Mesh`."""

from core.formats.polygons.polygon_mesh import Attribute, PolygonMesh, smoothed
from core.formats.polygons.smoothing import CREASE_ANGLE

__all__ = ["CREASE_ANGLE", "Attribute", "PolygonMesh", "smoothed"]
