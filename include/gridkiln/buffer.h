#pragma once

#include "gridkiln/device.h"

#include <cstddef>
#include <memory>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

namespace gridkiln {

enum class Memory {
  Device,  ///< The device's own.
  Pinned,  ///< The host's. Kernels can reach it, and copies to and from it overlap other work.
  Unified, ///< Moves to whichever side touches it.
};

/// Contiguous values that can be copied as bytes: a vector, an array or a span.
template <class Range>
concept PlainRange = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
                     std::is_trivially_copyable_v<std::ranges::range_value_t<Range>>;

/// Bytes that kernels can address. New ones are uninitialized and aligned to 256. An allocation that does not fit,
/// even after the pool gave back what it holds, throws an `OutOfMemory` error.
class GRIDKILN_API Buffer {
public:
  /// For any stream. Freeing it waits for the device.
  Buffer(Device device, std::size_t bytes, Memory memory = Memory::Device);
  /// Device memory from the pool, allocated and freed in the order of `stream`, without waiting. Another stream that
  /// uses it must wait for this one before, and this one for the other after.
  Buffer(const Stream &stream, std::size_t bytes);

  template <PlainRange Range> static Buffer from(Device device, const Range &values, Memory memory = Memory::Device) {
    Buffer buffer(device, std::span(values).size_bytes(), memory);
    buffer.write(values);
    return buffer;
  }

  /// Memory that something else allocated. `owner` is held for as long as the buffer is.
  static Buffer wrap(Device device, void *address, std::size_t bytes, Memory memory = Memory::Device,
                     std::shared_ptr<void> owner = {});

  Device device() const;
  Memory memory() const;
  void *data() const;
  std::size_t size() const; ///< In bytes.

  /// Part of this buffer, which keeps all of it alive.
  Buffer slice(std::size_t offset, std::size_t bytes) const;

  /// These synchronize the device (for a buffer from the pool, its stream), then copy the whole buffer and wait.
  /// The sizes must agree.
  void writeBytes(std::span<const std::byte> from) const;
  void readBytes(std::span<std::byte> to) const;

  template <PlainRange Range> void write(const Range &values) const { writeBytes(std::as_bytes(std::span(values))); }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  std::vector<T> read() const {
    std::vector<T> values(size() / sizeof(T));
    readBytes(std::as_writable_bytes(std::span(values)));
    return values;
  }

  struct State;

private:
  friend runtime::Access;
  explicit Buffer(std::shared_ptr<const State> state) : state(std::move(state)) {}
  std::shared_ptr<const State> state;
};

} // namespace gridkiln
