#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace gridkiln::ptx {

// NVIDIA's files. `CUDA_HOME`, when set, is the only place searched. Otherwise: `CUDA_PATH`, the active conda
// environment, the folder above a `ptxas` on the `PATH`, `/usr/local/cuda`, `/opt/cuda` and `/usr/lib/cuda`.

std::optional<std::filesystem::path> findPtxas();

/// The folder that holds the CUDA headers.
std::optional<std::filesystem::path> findHeaders();

/// Every file that a job could use now, for the cache's key.
std::vector<std::filesystem::path> toolkitFiles();

/// These throw an `Unavailable` error that says what to install.
std::filesystem::path requirePtxas();
std::filesystem::path requireLibdevice();
std::filesystem::path requireNvlink();
std::filesystem::path requireDeviceRuntime();

} // namespace gridkiln::ptx
