// LLVM names its temporary files with this, the one function that would tie the shared library to glibc 2.36.
// Many GPU machines have 2.35.
#include <cstdint>
#include <random>

extern "C" std::uint32_t arc4random() noexcept { return std::random_device()(); }
