// What depends on the host's instruction set, besides the object's relocations.
#pragma once

#include <cstddef>

/// Saves the caller's registers on its stack and that stack in `saved`, then ends the `enterStack` that saved `host`.
extern "C" void gridkiln_cpu_suspend(std::byte **saved, std::byte *host);

namespace gridkiln::cpu {

/// Saves this stack in `saved`. Then calls `start`, which must not return, on the stack that ends at `next`; or, with
/// no `start`, returns from the `gridkiln_cpu_suspend` that saved `next`.
/// It jumps where a function would call and return. So the processor's stack of return addresses holds those of the
/// thread that was suspended last, which are most often those of the next one too.
[[gnu::always_inline]] inline void enterStack(std::byte **saved, std::byte *next, void (*start)(void *),
                                              void *argument) {
  asm volatile(R"(
    lea -128(%%rsp), %%rsp # Past the red zone.
    push %%rbp
    lea 1f(%%rip), %%rax
    push %%rax
    jmp gridkiln_cpu_enter
  1:
    pop %%rbp
    lea 128(%%rsp), %%rsp)"
               : "+D"(saved), "+S"(next), "+d"(start), "+c"(argument)
               :
               : "rax", "rbx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3",
                 "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
                 "cc", "memory");
}

/// For the body of a loop that waits for another core.
inline void pauseSpinning() { __builtin_ia32_pause(); }

/// Where a signal came, from the context that its handler was given.
const void *interruptedCode(const void *context);

/// While it lives, floating point rounds to nearest, never traps and flushes denormals only if asked, whatever the host
/// has set.
class DefaultFloatingPoint {
public:
  explicit DefaultFloatingPoint(bool flushes);
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  ~DefaultFloatingPoint();

private:
  unsigned hostControl;
};

} // namespace gridkiln::cpu
