"""Reads the meshes and materials of FBX files, through Assimp."""

from core.formats.fbx.importer import FbxImporter

__all__ = ["FbxImporter"]
