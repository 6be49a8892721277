#include "targets/ptx/toolkit.h"

#include "gridkiln/error.h"

#include <llvm/Support/Program.h>

#include <cstdlib>

namespace fs = std::filesystem;

namespace gridkiln::ptx {
namespace {

constexpr const char *ptxasFile = "bin/ptxas";
constexpr const char *libdeviceFile = "nvvm/libdevice/libdevice.10.bc";
constexpr const char *nvlinkFile = "bin/nvlink";
constexpr const char *deviceRuntimeFile = "lib64/libcudadevrt.a";
constexpr const char *condaDeviceRuntimeFile = "lib/libcudadevrt.a";

std::optional<fs::path> variable(const char *name) {
  const char *const value = std::getenv(name);
  return value && *value ? std::optional<fs::path>(value) : std::nullopt;
}

std::optional<fs::path> findInToolkit(const char *file) {
  std::error_code ignored;
  const auto inside = [&](const std::optional<fs::path> &root) {
    return root && fs::is_regular_file(*root / file, ignored) ? std::optional(*root / file) : std::nullopt;
  };
  if (const auto home = variable("CUDA_HOME")) return inside(home);
  for (const char *name : {"CUDA_PATH", "CONDA_PREFIX"})
    if (auto found = inside(variable(name))) return found;
  if (const auto ptxas = llvm::sys::findProgramByName("ptxas"))
    if (auto found = inside(fs::canonical(*ptxas, ignored).parent_path().parent_path())) return found;
  for (const char *root : {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"})
    if (auto found = inside(root)) return found;
  return std::nullopt;
}

fs::path require(const char *file, const std::string &need, const std::string &package) {
  if (auto found = findInToolkit(file)) return *found;
  const auto home = variable("CUDA_HOME");
  throw Error(
      ErrorKind::Unavailable, need + ", which was not found" + (home ? " at " + (*home / file).string() : ""), {},
      "install the CUDA toolkit (12.0 or later) or conda-forge's " + package + ", and set CUDA_HOME to its folder");
}

} // namespace

std::optional<fs::path> findPtxas() { return findInToolkit(ptxasFile); }

std::optional<fs::path> findHeaders() {
  // conda-forge has only the second place.
  for (const char *file : {"include/cuda_runtime.h", "targets/x86_64-linux/include/cuda_runtime.h"})
    if (const auto found = findInToolkit(file)) return found->parent_path();
  return std::nullopt;
}

std::vector<fs::path> toolkitFiles() {
  std::vector<fs::path> files;
  for (const char *file : {ptxasFile, libdeviceFile, nvlinkFile, deviceRuntimeFile, condaDeviceRuntimeFile})
    if (auto found = findInToolkit(file)) files.push_back(std::move(*found));
  return files;
}

fs::path requirePtxas() { return require(ptxasFile, "assembling PTX needs ptxas", "cuda-nvcc-tools"); }

fs::path requireLibdevice() {
  return require(libdeviceFile, "the kernel's math functions need libdevice", "cuda-nvvm-tools");
}

fs::path requireNvlink() {
  return require(nvlinkFile, "a kernel that launches kernels needs nvlink", "cuda-nvcc-tools");
}

fs::path requireDeviceRuntime() {
  if (auto found = findInToolkit(condaDeviceRuntimeFile)) return *found;
  return require(deviceRuntimeFile, "a kernel that launches kernels needs libcudadevrt", "cuda-cudart-static");
}

} // namespace gridkiln::ptx
