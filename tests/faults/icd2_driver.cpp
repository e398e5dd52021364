// Turns PoCL into a driver of cl_khr_icd 2.0, whose table holds only the tag and whose functions
// are handed out by name. With INCOMPLETE it has the tag and does not hand them out.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

#include "../../cpp/include/gpula/opencl.hpp"

namespace {

cl_platform_id platform;
cl_icd_dispatch functions;

__attribute__((constructor)) void empty_pocls_table() {
  void* pocl = dlopen("libpocl.so.2", RTLD_NOW);
  const auto lookup =
      reinterpret_cast<void* (*)(const char*)>(dlsym(pocl, "clGetExtensionFunctionAddress"));
  reinterpret_cast<decltype(&clGetPlatformIDs)>(lookup("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                  nullptr);

  cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  const std::uintptr_t before = reinterpret_cast<std::uintptr_t>(table) % sysconf(_SC_PAGESIZE);
  mprotect(reinterpret_cast<char*>(table) - before, before + sizeof *table, PROT_READ | PROT_WRITE);
#define MOVE(name) functions.name = table->name, table->name = nullptr;
  GPULA_OPENCL_FUNCTIONS(MOVE)
  const std::uint64_t tag = 0x4F50454E434C3331;
  std::memcpy(&table->clGetPlatformIDs, &tag, sizeof tag);
  std::memcpy(&table->clUnloadCompiler, &tag, sizeof tag);
}

}  // namespace

extern "C" cl_int clIcdGetPlatformIDsKHR(cl_uint /*room*/, cl_platform_id* out, cl_uint* count) {
  if (out) *out = platform;
  if (count) *count = 1;
  return CL_SUCCESS;
}

#ifndef INCOMPLETE
extern "C" void* clIcdGetFunctionAddressForPlatformKHR(cl_platform_id /*platform*/,
                                                       const char* wanted) {
#define OFFER(name) \
  if (std::strcmp(wanted, #name) == 0) return reinterpret_cast<void*>(functions.name);
  GPULA_OPENCL_FUNCTIONS(OFFER)
  return nullptr;
}

extern "C" cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id /*platform*/, void* /*data*/) {
  return CL_SUCCESS;
}
#endif
