#pragma once

#include <filesystem>
#include <vector>

namespace gridkiln::gcn {

/// `ocml.bc` or `ockl.bc`: under `ROCM_PATH` if that is set, else in the usual places. Throws, saying what to install.
std::filesystem::path requireDeviceLibrary(const std::string &file);

std::filesystem::path requireLinker();
inline constexpr const char *linkerHint =
    "install ROCm and set ROCM_PATH to its folder, or install Debian's lld-22 or conda-forge's lld";

/// Those of the above that are there.
std::vector<std::filesystem::path> rocmFiles();

} // namespace gridkiln::gcn
