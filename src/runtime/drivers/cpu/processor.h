// What depends on the host's instruction set, besides the object's relocations.
#pragma once

#include <cstddef>

extern "C" {
/// Saves the caller's registers on its stack and that stack in `saved`, then calls `function`, which must not return,
/// on the stack that ends at `top`.
void gridkiln_cpu_start(std::byte **saved, std::byte *top, void (*function)(void *), void *argument);
/// Saves as above, then continues from what was saved in `next`.
void gridkiln_cpu_switch(std::byte **saved, std::byte *next);
}

namespace gridkiln::cpu {

/// Where a signal came, from the context that its handler was given.
const void *interruptedCode(const void *context);

/// While it lives, floating point rounds to nearest, keeps denormals and never traps, whatever the host has set.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint();
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  ~DefaultFloatingPoint();

private:
  unsigned hostControl;
};

} // namespace gridkiln::cpu
