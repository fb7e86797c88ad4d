"""KHR_materials_variants: named sets of materials for the same meshes."""

from core.formats.gltf import schema


def variant_names(root: schema.Root) -> list[str]:
    variants = root.extensions.variants if root.extensions else None
    return [variant.name for variant in variants.variants] if variants else []


def material_index(primitive: schema.Primitive, variant: int | None) -> int | None:
    """The material that a primitive has in a variant, which need not change it."""
    if primitive.extensions and primitive.extensions.variants:
        for mapping in primitive.extensions.variants.mappings:
            if variant in mapping.variants:
                return mapping.material
    return primitive.material
