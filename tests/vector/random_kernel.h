#pragma once

#include <cstdint>
#include <string>

namespace gridkiln {

/// Words that a random kernel reads, and that each of its threads may write.
constexpr unsigned randomInputWords = 4096, randomOutputWords = 12, randomCounters = 16;

/// CUDA C++ for `kernel(const unsigned *in, unsigned *out, unsigned *counters, unsigned n)`, whose results do not
/// depend on the order in which threads run.
std::string randomKernel(std::uint32_t seed);

} // namespace gridkiln
