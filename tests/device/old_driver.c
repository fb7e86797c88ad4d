// A stand-in for the NVIDIA driver. Its memory is the host's, and its kernels do nothing.
// The variables CUDA_VERSION and CAPABILITY set its age, as 12060 and 61 do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) int name() { return 0; }
#define GIVES(name, type, value) int name(type *result) { *result = value; return 0; }
#define MAKES(name) GIVES(name, void *, (void *)16)
#define ALLOCATES(name) int name(void **result, size_t size) { *result = calloc(size, 1); return 0; }
#define FREES(name) int name(void *address) { free(address); return 0; }
#define COPIES(name) int name(void *to, void *from, size_t size) { memmove(to, from, size); return 0; }
#define FILLS(name) int name(void *to, char byte, size_t size) { memset(to, byte, size); return 0; }
#define EXPLAINS(name) int name(int error, const char **text) { *text = "an error"; return 0; }

static int version(void) { return atoi(getenv("CUDA_VERSION")); }
static int capability(void) { return atoi(getenv("CAPABILITY")); }

SUCCEEDS(cuInit) SUCCEEDS(cuCtxSetCurrent) SUCCEEDS(cuCtxSetLimit) SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuCtxCreate_v2) SUCCEEDS(cuLaunchKernel) SUCCEEDS(cuFuncGetAttribute) SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuEventDestroy) SUCCEEDS(cuEventRecord) SUCCEEDS(cuEventSynchronize)
SUCCEEDS(cuMemAllocManaged) SUCCEEDS(cuMemAdvise) SUCCEEDS(cuMemsetD32_v2) SUCCEEDS(cuPointerGetAttribute)
SUCCEEDS(cuMemPoolSetAttribute) SUCCEEDS(cuMemPoolTrimTo)
SUCCEEDS(cuImportExternalMemory) SUCCEEDS(cuExternalMemoryGetMappedBuffer) SUCCEEDS(cuSurfObjectCreate)
SUCCEEDS(cuExternalMemoryGetMappedMipmappedArray) SUCCEEDS(cuMipmappedArrayGetLevel)
SUCCEEDS(cuImportExternalSemaphore) SUCCEEDS(cuSignalExternalSemaphoresAsync)
SUCCEEDS(cuWaitExternalSemaphoresAsync)

GIVES(cuDriverGetVersion, int, version()) GIVES(cuDeviceGetCount, int, 1) GIVES(cuDeviceGet, int, 0)
GIVES(cuCtxGetDevice, int, 0) GIVES(cuOccupancyMaxActiveBlocksPerMultiprocessor, int, 8)
GIVES(cuEventElapsedTime, float, 1.5f)

MAKES(cuCtxGetCurrent) MAKES(cuDevicePrimaryCtxRetain) MAKES(cuStreamCreate) MAKES(cuEventCreate)
MAKES(cuDeviceGetDefaultMemPool) MAKES(cuMemPoolCreate)
MAKES(cuModuleLoadData) MAKES(cuModuleLoadDataEx) MAKES(cuModuleGetFunction)

ALLOCATES(cuMemAlloc_v2) ALLOCATES(cuMemAllocAsync) ALLOCATES(cuMemAllocFromPoolAsync)
FREES(cuMemFree_v2) FREES(cuMemFreeAsync) FILLS(cuMemsetD8_v2) FILLS(cuMemsetD8Async)
COPIES(cuMemcpyHtoD_v2) COPIES(cuMemcpyDtoH_v2) COPIES(cuMemcpyDtoD_v2)
COPIES(cuMemcpyHtoDAsync_v2) COPIES(cuMemcpyDtoHAsync_v2)
EXPLAINS(cuGetErrorName) EXPLAINS(cuGetErrorString)

int cuDeviceGetName(char *name, int room) {
  snprintf(name, room, "Old card");
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute) {
  enum { MAJOR = 75, MINOR = 76 };
  *value = attribute == MAJOR ? capability() / 10 : attribute == MINOR ? capability() % 10 : 1024;
  return 0;
}

int cuMemGetInfo_v2(size_t *available, size_t *total) {
  *available = *total = 1ull << 32;
  return 0;
}

int cuMemPoolGetAttribute(void *pool, int attribute, uint64_t *value) {
  *value = 0;
  return 0;
}

// A request for a function of a later version fails. The others are listed on standard output with LIST_CALLS.
int cuGetProcAddress_v2(const char *name, void **function, int wanted) {
  *function = NULL;
  if (wanted > version()) return 1;
  if (getenv("LIST_CALLS")) puts(name);
  void *self = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  char renewed[200];
  snprintf(renewed, sizeof renewed, "%s_v2", name);
  *function = dlsym(self, renewed) ?: dlsym(self, name);
  return 0;
}
