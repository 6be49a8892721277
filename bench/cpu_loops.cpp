// The peers that are compiled ahead of time: the CUDA kernels themselves as OpenMP loops, and ISPC.
#include "cpu_suite.h"
#include "support/files.h"

#include <dlfcn.h>

#include <cstring>

namespace gridkiln::bench {
namespace {

/// Compiles C++ behind `loops.inc`, and loads it for the rest of the process.
void *loadLoops(const std::string &name, const std::string &source, const std::vector<std::string> &objects = {}) {
  const std::string stem = scratchFolder() / name;
  support::writeFile(stem + ".cpp", source);
  std::vector<std::string> command = {"g++",           "-O3",
                                      "-march=native", "-fopenmp",
                                      "-std=c++20",    "-shared",
                                      "-fPIC",         "-fno-semantic-interposition",
                                      "-include",      peerFile("loops.inc"),
                                      stem + ".cpp",   "-o",
                                      stem + ".so"};
  command.insert(command.end(), objects.begin(), objects.end());
  runPipeline({command});
  void *const library = dlopen((stem + ".so").c_str(), RTLD_NOW);
  if (!library) throw std::runtime_error(dlerror());
  return library;
}

std::vector<const void *> addressesOf(const Workload &workload) {
  std::vector<const void *> addresses;
  addresses.reserve(workload.operands.size());
  for (const Operand &operand : workload.operands) addresses.push_back(operand.bytes.data());
  return addresses;
}

Run prepareLoops(const std::string &kernel, const Workload &workload) {
  std::string source = Source::fromFile(kernelFile(kernel + ".cu")).bytes;
  if (source.find("_sync") != std::string::npos) return {};
  const std::string head = "extern \"C\" __global__ void " + kernel + "(";
  source.replace(source.find(head), head.size(),
                 "static __forceinline__ void kernel(Index threadIdx, Index blockIdx, Index blockDim, Index gridDim, ");
  void *const library = loadLoops(kernel, source + R"(
    extern "C" void run(void **arguments, Index grid, Index block) { launch<kernel>(kernel, arguments, grid, block); })");
  if (!workload.table.empty())
    std::memcpy(dlsym(library, workload.tableName.c_str()), workload.table.data(),
                std::span(workload.table).size_bytes());
  return [run = reinterpret_cast<void (*)(const void *const *, Dim3, Dim3)>(dlsym(library, "run")),
          arguments = addressesOf(workload), &workload] { run(arguments.data(), workload.grid, workload.block); };
}

} // namespace

Contestant openMpContestant() {
  runPipeline({{"g++", "--version"}});
  return {"openmp", prepareLoops};
}

Contestant ispcContestant() {
  const std::string object = scratchFolder() / "ispc.o";
  runPipeline({{"ispc", "-O3", "--pic", "--woff", "--target=host", peerFile("kernels.ispc"), "-o", object}});
  return {"ispc",
          [library = loadLoops("ispc", "", {object})](const std::string &name, const Workload &workload) -> Run {
            void *const kernel = dlsym(library, name.c_str());
            if (!kernel) return {};
            const auto count = static_cast<int>(workload.operands.back().count);
            return [spread = reinterpret_cast<void (*)(void *, const void *const *, int)>(dlsym(library, "spread")),
                    arguments = addressesOf(workload), kernel, count] { spread(kernel, arguments.data(), count); };
          }};
}

} // namespace gridkiln::bench
