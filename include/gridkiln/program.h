#pragma once

#include "gridkiln/jit.h"
#include "gridkiln/reflection.h"

#include <future>
#include <variant>

namespace gridkiln {

/// A parameter whose value is to become a constant of the code. Of a struct, every number in it and no pointer.
struct Fold {
  /// By its name, or by its place in `Kernel::parameters`.
  using Which = std::variant<int, std::string>;

  Fold(int index) : parameter(index) {}
  Fold(const char *name) : parameter(name) {}
  Fold(std::string name) : parameter(std::move(name)) {}
  /// Only these bytes of it.
  Fold(Which parameter, std::size_t offset, std::size_t size)
      : parameter(std::move(parameter)), offset(offset), size(size) {}
  /// Only this member, of the host's struct that is passed for it: `{"image", &Image::width}`.
  template <class Struct, class Member>
  Fold(Which parameter, Member Struct::*member) : parameter(std::move(parameter)), size(sizeof(Member)) {
    alignas(Struct) const std::byte storage[sizeof(Struct)] = {};
    offset = reinterpret_cast<const std::byte *>(&(reinterpret_cast<const Struct *>(storage)->*member)) - storage;
  }

  bool operator==(const Fold &) const = default;

  Which parameter;
  std::size_t offset = 0;
  std::optional<std::size_t> size = {};
};

/// What a kernel's variants know of their launches.
struct Specialization {
  std::vector<Fold> values = {};
  bool block = false;     ///< The block's shape.
  bool alignment = false; ///< Which pointers, those in structs included, are multiples of 16.
  /// Once there are this many, a launch that fits none of them runs the generic code.
  std::size_t maxVariants = 32;
  /// A launch does not wait for a new variant: the generic code runs until it is ready.
  bool background = false;

  bool operator==(const Specialization &) const = default;
};

/// A program's kernel, ready to launch. It keeps the program alive.
class GRIDKILN_API Launcher {
public:
  /// As `Stream::launch`, on the device's default stream.
  template <class... Values> void operator()(const LaunchConfig &config, const Values &...values) const {
    launchWith(config, std::array<Argument, sizeof...(Values)>{Argument(values)...});
  }
  template <class... Values>
  void launch(const Stream &stream, const LaunchConfig &config, const Values &...values) const {
    launchWith(stream, config, std::array<Argument, sizeof...(Values)>{Argument(values)...});
  }
  void launchWith(const LaunchConfig &config, std::span<const Argument> arguments) const;
  void launchWith(const Stream &stream, const LaunchConfig &config, std::span<const Argument> arguments) const;

  /// The same kernel, with the same parameters. Each of its launches runs the variant that is made for what the launch
  /// passes, and compiles it if it is new. Equal specializations of one kernel share their variants.
  Launcher specialize(const Specialization &specialization) const;
  /// How many variants are ready.
  std::size_t variantCount() const;

  /// The generic code.
  Reflection reflect() const;
  /// The code that is made for such a launch.
  template <class... Values> Reflection reflect(const LaunchConfig &config, const Values &...values) const {
    return reflectWith(config, std::array<Argument, sizeof...(Values)>{Argument(values)...});
  }
  Reflection reflectWith(const LaunchConfig &config, std::span<const Argument> arguments) const;

  /// These describe the generic code, as those of a `Function` do.
  const Kernel &description() const;
  std::uint32_t maxBlockSize() const;
  LaunchConfig suggestLaunch(std::uint32_t sharedBytes = 0) const;
  /// What the compiler warned of in the source.
  const std::vector<Diagnostic> &warnings() const;

  struct State;

private:
  friend runtime::Access;
  explicit Launcher(std::shared_ptr<const State> state) : state(std::move(state)) {}
  std::shared_ptr<const State> state;
};

/// Source code for a device. It is compiled when a kernel or variable is first asked for, and a request that throws
/// leaves nothing behind. Copies share the code and the variables. Safe from many threads.
class GRIDKILN_API Program {
public:
  /// From CUDA C++.
  Program(Device device, std::string_view cuda);
  /// From CUDA C++ or LLVM IR.
  Program(Device device, Source source);
  /// With options, headers and libraries. The device decides what it does for `compileAndLoad`.
  Program(Device device, Job job);

  Device device() const;

  /// By its symbol, its C++ name, or an expression such as `reduce<float, 256>`; with no name, the only kernel.
  /// Asking again is one look-up of the name.
  Launcher kernel(std::string_view name = {}) const;
  /// Returns at once, and does the same on another thread. The program and the future may be dropped at any time.
  std::future<Launcher> kernelAsync(std::string_view name = {}) const;

  /// The memory of a `__device__` or `__constant__` variable, which all kernels and variants share.
  Buffer global(std::string_view name) const;

  struct State;

private:
  std::shared_ptr<State> state;
};

} // namespace gridkiln
