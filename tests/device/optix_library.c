// A stand-in for the driver's OptiX. It lists the entry of each module, and does nothing else.
// The variable OPTIX_ABI is the newest version that it offers, and with OPTIX_FAILS a launch fails.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*Logger)(unsigned level, const char *tag, const char *text, void *data);
static Logger logger;

static int succeed() { return 0; }
static const char *error_name() { return "OPTIX_ERROR_LAUNCH_FAILURE"; }

static int create_context(void *cuda, Logger *options) {
  logger = *options;
  return 0;
}

static int create_module(void *context, void *options, void *pipeline_options, const char *ptx, size_t size) {
  if (strlen(ptx) != size || strstr(ptx, "//") || !strstr(ptx, "_optix_get_launch_index_x")) return 7001;
  const char *entry = strstr(ptx, ".entry ");
  printf("%.*s\n", (int)strcspn(entry, "("), entry);
  return 0;
}

static int launch() {
  if (!getenv("OPTIX_FAILS")) return 0;
  logger(2, "ERROR", "the card is gone\n", NULL);
  return 7050;
}

int optixQueryFunctionTable(int abi, int count, void *keys, void *values, void **table, size_t size) {
  if (abi > atoi(getenv("OPTIX_ABI"))) return 7801;
  for (size_t place = 0; place < size / sizeof *table; place++) table[place] = succeed;
  table[0] = error_name;
  table[2] = create_context;
  table[12] = create_module;
  table[39] = launch;
  return 0;
}
