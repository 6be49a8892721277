// PoCL's CPU device, through the ICD loader and with OpenCL C, so that no part of Gridkiln is in its way.
#include "cpu_suite.h"

#include <dlfcn.h>

#include <cstdio>

namespace gridkiln::bench {
namespace {

using Handle = void *;
constexpr unsigned platformVersion = 0x0901, programBuildLog = 0x1183;
constexpr std::uint64_t deviceTypeCpu = 2, useHostPointer = 8;

/// The arguments must have the widths of the function's parameters.
template <class Result, class... Arguments> Result call(const char *name, Arguments... arguments) {
  static void *const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (!loader) throw std::runtime_error("there is no libOpenCL.so.1");
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(loader, name))(arguments...);
}

void check(const char *name, int status) {
  if (status != 0) throw std::runtime_error(name + (" failed with status " + std::to_string(status)));
}

template <class... Arguments> void require(const char *name, Arguments... arguments) {
  check(name, call<int>(name, arguments...));
}

template <class... Arguments>
std::shared_ptr<void> create(const char *name, const char *release, Arguments... arguments) {
  int status = 0;
  Handle const handle = call<Handle>(name, arguments..., &status);
  check(name, status);
  return {handle, [release](Handle object) { call<int>(release, object); }};
}

Handle findDevice() {
  std::array<Handle, 16> platforms = {};
  call<int>("clGetPlatformIDs", unsigned{platforms.size()}, platforms.data(), nullptr);
  for (Handle const platform : platforms) {
    if (!platform) break;
    std::array<char, 1024> version = {};
    require("clGetPlatformInfo", platform, platformVersion, version.size(), version.data(), nullptr);
    if (std::string_view(version.data()).find("PoCL") == std::string_view::npos) continue;
    std::printf("pocl is %s\n", version.data());
    Handle device = nullptr;
    require("clGetDeviceIDs", platform, deviceTypeCpu, 1U, &device, nullptr);
    return device;
  }
  throw std::runtime_error("the ICD loader does not find it; set OCL_ICD_VENDORS");
}

class Pocl {
public:
  Pocl() {
    const std::string source = Source::fromFile(peerFile("kernels.cl")).bytes;
    const char *const text = source.c_str();
    program = create("clCreateProgramWithSource", "clReleaseProgram", context.get(), 1U, &text, nullptr);
    if (call<int>("clBuildProgram", program.get(), 1U, &device, "-w -cl-std=CL3.0", nullptr, nullptr) == 0) return;
    std::vector<char> log(1 << 16);
    require("clGetProgramBuildInfo", program.get(), device, programBuildLog, log.size(), log.data(), nullptr);
    throw std::runtime_error(log.data());
  }

  Run operator()(const std::string &name, const Workload &workload) const {
    const std::shared_ptr<void> kernel = create("clCreateKernel", "clReleaseKernel", program.get(), name.c_str());
    std::vector<std::shared_ptr<void>> buffers;
    unsigned place = 0;
    // On the CPU such a buffer is the host's memory itself, so no launch copies it.
    const auto passMemory = [&](const void *data, std::size_t bytes) {
      buffers.push_back(create("clCreateBuffer", "clReleaseMemObject", context.get(), useHostPointer, bytes, data));
      Handle const buffer = buffers.back().get();
      require("clSetKernelArg", kernel.get(), place++, sizeof buffer, &buffer);
    };
    for (const Operand &operand : workload.operands)
      if (operand.buffer)
        passMemory(operand.buffer->data(), operand.buffer->size());
      else
        require("clSetKernelArg", kernel.get(), place++, operand.bytes.size(), operand.bytes.data());
    if (!workload.table.empty()) passMemory(workload.table.data(), std::span(workload.table).size_bytes());

    const std::array<std::size_t, 2> local = {workload.block.x, workload.block.y};
    const std::array<std::size_t, 2> global = {local[0] * workload.grid.x, local[1] * workload.grid.y};
    return [queue = queue, kernel, buffers, local, global] {
      require("clEnqueueNDRangeKernel", queue.get(), kernel.get(), 2U, nullptr, global.data(), local.data(), 0U,
              nullptr, nullptr);
      require("clFinish", queue.get());
    };
  }

private:
  Handle device = findDevice();
  std::shared_ptr<void> context = create("clCreateContext", "clReleaseContext", nullptr, 1U, &device, nullptr, nullptr);
  std::shared_ptr<void> queue =
      create("clCreateCommandQueueWithProperties", "clReleaseCommandQueue", context.get(), device, nullptr);
  std::shared_ptr<void> program;
};

} // namespace

Contestant poclContestant() { return {"pocl", Pocl()}; }

} // namespace gridkiln::bench
