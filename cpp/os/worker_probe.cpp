// gpula-probe CXX_RUNTIME --opencl DRIVER DEVICE_NAME
// gpula-probe CXX_RUNTIME --nvidia FRONT_END ASSEMBLER
// Builds programs for an os::Worker. A request is a step, its options and its input, and the answer
// is the output, or empty on failure. The step "compile" takes OpenCL C, and "assemble" takes PTX.
// Memory is never freed, since a worker makes a few dozen builds at most.
#define CL_TARGET_OPENCL_VERSION 120
#include <array>
#include <cstdlib>
#include <cstring>

#include "os/icd.hpp"
#include "os/probe.hpp"

namespace gpula::probe {
namespace {

struct Text {
  char* data = nullptr;
  std::size_t size = 0;
};

Text new_text(std::size_t size) { return {static_cast<char*>(std::calloc(size + 1, 1)), size}; }

template <typename Move>
void transfer(Move move, void* data, std::size_t bytes) {
  for (char* at = static_cast<char*>(data); bytes > 0;) {
    const std::ptrdiff_t moved = move(at, bytes);
    if (moved <= 0) end(0);
    at += moved;
    bytes -= moved;
  }
}

Text receive() {
  std::uint64_t size = 0;
  transfer(read_some, &size, sizeof size);
  const Text text = new_text(size);
  transfer(read_some, text.data, size);
  return text;
}

template <typename Build>
[[noreturn]] void answer_requests(Build build) {
  for (;;) {
    const Text step = receive();
    const Text options = receive();
    const Text output = build(step.data, options.data, receive());
    std::uint64_t size = output.size;
    transfer(write_some, &size, sizeof size);
    transfer(write_some, output.data, size);
  }
}

template <typename Result = int, typename... Arguments>
Result call(void* library, const char* name, Arguments... arguments) {
  void* address = symbol(library, name);
  if (!address) end(1);
  return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
}

// The two libraries that NVIDIA's driver itself builds with. They need no context, which would cost
// each worker 0.3 s, one after another, and 500 MB of the card.
int serve_with_nvidia(const char* front_end_file, const char* assembler_file) {
  void* front_end = open_library(front_end_file);
  void* assembler = open_library(assembler_file);
  if (!front_end || !assembler) return 1;
  answer_requests([&](const char* step, char* options, Text input) -> Text {
    if (std::strcmp(step, "compile") == 0) {
      char* log = nullptr;
      char* ptx = nullptr;
      const int status =
          call(front_end, "NvCliCompileProgram", &input.data, 1U, &input.size, options, &log, &ptx);
      return status == 0 && ptx ? Text{ptx, std::strlen(ptx)} : Text{};
    }
    void* job = nullptr;
    std::size_t size = 0;
    if (call(assembler, "nvPTXCompilerCreate", &job, input.size, input.data) != 0 ||
        call(assembler, "nvPTXCompilerCompile", job, 1, &options) != 0 ||
        call(assembler, "nvPTXCompilerGetCompiledProgramSize", job, &size) != 0) {
      return {};
    }
    const Text code = new_text(size);
    return call(assembler, "nvPTXCompilerGetCompiledProgram", job, code.data) == 0 ? code : Text{};
  });
}

[[noreturn]] void serve_device(const cl_icd_dispatch& cl, cl_device_id device) {
  cl_context context = cl.clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  if (!context) end(1);
  answer_requests([&](const char* /*step*/, const char* options, Text input) -> Text {
    const char* source = input.data;
    cl_program program = cl.clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    if (!program || cl.clBuildProgram(program, 1, &device, options, nullptr, nullptr) != CL_SUCCESS)
      return {};
    std::size_t size = 0;
    cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    Text binary = new_text(size);
    const cl_int status = cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.data,
                                              static_cast<void*>(&binary.data), nullptr);
    return status == CL_SUCCESS ? binary : Text{};
  });
}

int serve_with_driver(const char* file, const char* device_name) {
  void* library = open_library(file);
  if (!library) return 1;
  const os::IcdFunctions driver =
      os::icd_functions([&](const char* name) { return symbol(library, name); });
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  if (driver.platform_ids) driver.platform_ids(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : platforms) {
    if (!platform || os::has_icd2_tag(platform)) continue;
    const cl_icd_dispatch& cl = *os::icd_object(platform).dispatch;
    std::array<cl_device_id, 64> devices{};
    cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), &count);
    for (cl_device_id device : devices) {
      std::array<char, 1024> name{};
      if (device) cl.clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
      if (device && std::strcmp(name.data(), device_name) == 0) serve_device(cl, device);
    }
  }
  return 1;
}

}  // namespace

int serve_builds(int count, char** arguments) {
  if (count != 3) return 2;
  end_with_parent();
  const bool is_nvidia = std::strcmp(arguments[0], "--nvidia") == 0;
  return (is_nvidia ? serve_with_nvidia : serve_with_driver)(arguments[1], arguments[2]);
}

}  // namespace gpula::probe
