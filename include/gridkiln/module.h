#pragma once

#include "gridkiln/artifact.h"
#include "gridkiln/buffer.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

namespace gridkiln {

struct LaunchConfig {
  Dim3 grid = {};                ///< In blocks.
  Dim3 block = {};               ///< In threads.
  std::uint32_t sharedBytes = 0; ///< Dynamic shared memory of one block.
  Dim3 cluster = {};             ///< In blocks; it must divide the grid.
  bool cooperative = false;      ///< All blocks run at once, so they may wait for one another.
  /// Of the kernel's random numbers. Without one, each launch gets a fresh seed.
  std::optional<std::uint64_t> seed = {};
};

/// One argument of a launch. Like a `string_view`, it refers to its value and does not copy it.
class Argument {
public:
  /// Passes the buffer's address.
  Argument(const Buffer &buffer) : value(&buffer), size(sizeof(void *)), kind(ParameterKind::Pointer), isBuffer(true) {}

  /// A number, a pointer or a struct.
  template <class T>
    requires(std::is_trivially_copyable_v<T> && !std::is_array_v<T>)
  Argument(const T &value) : value(&value), size(sizeof(T)), kind(kindOf<T>()) {}

  /// Stands for any parameter of this size.
  static Argument fromBytes(std::span<const std::byte> bytes) { return {bytes.data(), bytes.size()}; }

private:
  friend runtime::Access;
  Argument(const void *value, std::size_t size) : value(value), size(size), kind(ParameterKind::Aggregate) {}

  template <class T> static constexpr ParameterKind kindOf() {
    if (std::is_integral_v<T> || std::is_enum_v<T>) return ParameterKind::Integer;
    if (std::is_pointer_v<T> || std::is_null_pointer_v<T>) return ParameterKind::Pointer;
    return std::is_floating_point_v<T> ? ParameterKind::Float : ParameterKind::Aggregate;
  }

  const void *value;
  std::size_t size;
  ParameterKind kind;
  bool isBuffer = false;
};

/// A kernel that is ready to launch.
class GRIDKILN_API Function {
public:
  Device device() const;
  const Kernel &kernel() const;

  /// The largest block that the device, the kernel's registers and its launch bounds allow.
  std::uint32_t maxBlockSize() const;
  /// How many such blocks one multiprocessor runs at once.
  std::uint32_t occupancy(std::uint32_t blockSize, std::uint32_t sharedBytes = 0) const;
  /// The block that keeps the device busiest, and the smallest grid that fills it.
  LaunchConfig suggestLaunch(std::uint32_t sharedBytes = 0) const;

  /// As the functions of a `Stream`, on the device's default one.
  template <class... Values> void operator()(const LaunchConfig &config, const Values &...values) const {
    launchWith(config, std::array<Argument, sizeof...(Values)>{Argument(values)...});
  }
  void launchWith(const LaunchConfig &config, std::span<const Argument> arguments) const;

  struct State;

private:
  friend runtime::Access;
  explicit Function(std::shared_ptr<const State> state) : state(std::move(state)) {}
  std::shared_ptr<const State> state;
};

/// An artifact's code on a device, with globals of its own. Unloading it waits for the device.
class GRIDKILN_API Module {
public:
  /// Loads the code and runs its constructors.
  Module(Device device, const Artifact &artifact);

  Device device() const;
  const std::vector<Kernel> &kernels() const;
  const std::vector<Global> &globals() const;
  /// What the compiler warned of.
  const std::vector<Diagnostic> &warnings() const;

  /// By its name in the source; with no name, the only kernel. Look it up once and keep it.
  Function function(std::string_view name = {}) const;
  /// The memory of a global variable.
  Buffer global(std::string_view name) const;

  struct State;

private:
  friend runtime::Access;
  std::shared_ptr<const State> state;
};

} // namespace gridkiln
