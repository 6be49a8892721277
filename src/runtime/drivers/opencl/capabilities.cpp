#include "runtime/drivers/opencl/capabilities.h"

#include "runtime/drivers/opencl/spirv_interface.h"

#include <algorithm>

namespace gridkiln::opencl {
namespace {

/// A query that a device does not know gives zero or nothing, which means that it lacks the feature.
struct Queries {
  template <class T> std::vector<T> list(Enum which) const {
    const std::string bytes = queryBytes(api.getDeviceInfo, device, which);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::copy_n(bytes.data(), values.size() * sizeof(T), reinterpret_cast<char *>(values.data()));
    return values;
  }
  template <class T> T number(Enum which) const {
    T value = 0;
    return api.getDeviceInfo.call(device, which, sizeof value, &value, nullptr) == success ? value : 0;
  }
  std::string text(Enum which) const {
    const std::string bytes = queryBytes(api.getDeviceInfo, device, which);
    return bytes.substr(0, bytes.find('\0'));
  }

  const Api &api;
  _cl_device_id *device;
};

bool hasWord(const std::string &words, const std::string &word) {
  return (" " + words + " ").find(" " + word + " ") != std::string::npos;
}

unsigned newestSpirv(const std::string &versions) {
  for (unsigned minor = 7; minor-- > 0;)
    if (hasWord(versions, "SPIR-V_1." + std::to_string(minor))) return 10 + minor;
  return 0;
}

std::vector<std::string> featuresOf(const Queries &ask, bool isVersion2) {
  const std::string extensions = ask.text(deviceExtensions);
  const auto has = [&](const char *extension) { return hasWord(extensions, extension); };
  const std::pair<const char *, bool> known[] = {
      {"fp64", has("cl_khr_fp64")},
      {"fp16", has("cl_khr_fp16")},
      {"generic", isVersion2 || ask.number<Enum>(deviceGenericSpace) != 0},
      {"globals", ask.number<std::size_t>(deviceMaxVariableBytes) != 0},
      {"atomic64", has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics")}};
  std::vector<std::string> features;
  for (const auto &[name, present] : known)
    if (present) features.emplace_back(name);
  return features;
}

/// Code from CUDA and HIP assumes their limits on a launch, so none here is higher.
void readLimits(const Queries &ask, DeviceProperties &properties) {
  const auto atMost = [](std::uint64_t value, std::uint32_t limit) { return std::min<std::uint64_t>(value, limit); };
  std::vector<std::size_t> items = ask.list<std::size_t>(deviceMaxItemSizes);
  items.resize(3, 1);
  properties.memoryBytes = ask.number<std::uint64_t>(deviceMemoryBytes);
  properties.multiprocessors = ask.number<Enum>(deviceComputeUnits);
  properties.maxThreadsPerBlock = atMost(ask.number<std::size_t>(deviceMaxGroupSize), 1024);
  properties.maxThreadsPerMultiprocessor = properties.maxThreadsPerBlock;
  properties.maxBlock = Dim3(atMost(items[0], 1024), atMost(items[1], 1024), atMost(items[2], 64));
  properties.maxGrid = {0x7fffffff, 65535, 65535};
  properties.maxSharedBytes = atMost(ask.number<std::uint64_t>(deviceLocalBytes), 0x7fffffff);
}

} // namespace

Capabilities::Capabilities(const Api &api, _cl_device_id *device, std::string id) {
  const Queries ask = {api, device};
  properties = {.id = std::move(id), .name = ask.text(deviceName)};
  const auto require = [&](bool condition, const char *lack) {
    if (!condition) throw Error(ErrorKind::Unavailable, properties.name + " " + lack);
  };
  const std::string version = ask.text(deviceVersion);
  spirvVersion = newestSpirv(ask.text(deviceIlVersions));
  svm = ask.number<Flags>(deviceSvmCapabilities);
  require(spirvVersion != 0, "does not read SPIR-V");
  require(!version.starts_with("OpenCL 1.") && !version.starts_with("OpenCL 2.0"), "is older than OpenCL 2.1");
  require((svm & svmCoarse) != 0, "has no shared virtual memory");
  require(ask.number<Enum>(deviceAddressBits) == 64, "has no 64-bit addresses");

  const bool isVersion2 = version.starts_with("OpenCL 2.");
  isGpu = (ask.number<Flags>(deviceType) & typeGpu) != 0;
  isPocl = hasWord(version, "PoCL");
  features = featuresOf(ask, isVersion2);
  if (isGpu) features.emplace_back("gpu");
  maxAllocation = ask.number<std::uint64_t>(deviceMaxAllocation);
  buildOptions = isVersion2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
  if (ask.number<Flags>(deviceSingleConfig) & roundedDivideAndSqrt)
    buildOptions += " -cl-fp32-correctly-rounded-divide-sqrt";

  readLimits(ask, properties);
  properties.target = "spirv64v1." + std::to_string(spirvVersion % 10);
  for (const std::string &feature : features) properties.target += "+" + feature;
  properties.warpSize = 32; // The compiler makes warps of work-items, whatever the size of a sub-group.
  properties.unifiedMemory = (svm & svmFine) != 0;
}

bool Capabilities::has(std::string_view feature) const { return std::ranges::count(features, feature) != 0; }

std::optional<unsigned> Capabilities::rank(const Artifact &artifact) const {
  if (!artifact.target.starts_with("spirv64") || artifact.format != Format::Object) return std::nullopt;
  const unsigned version = spirvVersionOf(artifact.code);
  if (version > spirvVersion) return std::nullopt;
  unsigned rank = version << 8;
  for (std::string_view rest = artifact.target; rest.find('+') != std::string_view::npos; ++rank) {
    rest.remove_prefix(rest.find('+') + 1);
    if (!has(rest.substr(0, rest.find('+')))) return std::nullopt;
  }
  return rank;
}

} // namespace gridkiln::opencl
