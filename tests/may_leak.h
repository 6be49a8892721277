#pragma once

// Null without the leak sanitizer.
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __lsan_disable();
[[gnu::weak, gnu::visibility("default")]] void __lsan_enable();
}

namespace gridkiln {

/// A job that is stopped inside LLVM or Clang gives up its memory. While this lives, that is no finding.
struct MayLeak {
  MayLeak() {
    if (__lsan_disable) __lsan_disable();
  }
  ~MayLeak() {
    if (__lsan_enable) __lsan_enable();
  }
  MayLeak(const MayLeak &) = delete;
  MayLeak &operator=(const MayLeak &) = delete;
};

} // namespace gridkiln
