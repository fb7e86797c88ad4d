"""Which extensions are read, and what happens to a file that uses others."""

from core.errors import SceneError
from core.formats.gltf.schema import Header

SUPPORTED = frozenset(
    {
        "CESIUM_RTC",
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_avif",
        "EXT_texture_webp",
        "KHR_animation_pointer",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_anisotropy",
        "KHR_materials_clearcoat",
        "KHR_materials_diffuse_transmission",
        "KHR_materials_dispersion",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_iridescence",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_variants",
        "KHR_materials_volume",
        "KHR_materials_volume_scatter",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_texture_transform",
        "MSFT_texture_dds",
    }
)

# These describe a file, and have no part in its picture.
IRRELEVANT = frozenset({"KHR_xmp", "KHR_xmp_json_ld"})


def unsupported_extensions(header: Header) -> set[str]:
    """The extensions that the file will be read without. One that it cannot do without is an error."""
    unsupported = {*header.extensions_used, *header.extensions_required} - SUPPORTED - IRRELEVANT
    if essential := unsupported.intersection(header.extensions_required):
        raise SceneError(f"requires {', '.join(sorted(essential))}, which Wavelight does not support")
    return unsupported
