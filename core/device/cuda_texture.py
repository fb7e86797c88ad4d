"""The CUDA side of CUDA-OpenGL interop. See `interop`."""

from cuda.bindings import driver as cu

from core.device.cuda import DEFAULT_STREAM, checked

GL_TEXTURE_2D = 0x0DE1


class RegisteredTexture:
    """An OpenGL texture that CUDA may write to."""

    def __init__(self, texture_id: int) -> None:
        overwrite = cu.CUgraphicsRegisterFlags.CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD
        self._resource = checked(cu.cuGraphicsGLRegisterImage(texture_id, GL_TEXTURE_2D, overwrite))

    def copy_from(self, address: int, row_size: int, rows: int) -> None:
        checked(cu.cuGraphicsMapResources(1, self._resource, DEFAULT_STREAM))
        try:
            copy = cu.CUDA_MEMCPY2D()
            copy.srcMemoryType = cu.CUmemorytype.CU_MEMORYTYPE_DEVICE
            copy.srcDevice = address
            copy.dstMemoryType = cu.CUmemorytype.CU_MEMORYTYPE_ARRAY
            copy.dstArray = checked(cu.cuGraphicsSubResourceGetMappedArray(self._resource, 0, 0))
            copy.srcPitch = copy.WidthInBytes = row_size
            copy.Height = rows
            checked(cu.cuMemcpy2D(copy))
        finally:
            checked(cu.cuGraphicsUnmapResources(1, self._resource, DEFAULT_STREAM))

    def unregister(self) -> None:
        checked(cu.cuGraphicsUnregisterResource(self._resource))
