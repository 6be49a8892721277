// Kernels in the styles that people write, each against a plain C++ reference, built in several ways on every device.
#pragma once

#include "gridkiln/program.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace gridkiln {

enum class Build {
  Unoptimized,
  Optimized,
  Level3,
  Specialized, ///< On every number, the block and alignment.
  AfterPtx,    ///< The IR that the PTX pipeline ends with, on the CPU.
};

using Floats = std::vector<float>;
using Ints = std::vector<int>;

class KernelTest : public testing::TestWithParam<std::pair<Device, Build>> {
protected:
  void SetUp() override;

  /// `file` is in this folder.
  static const Program &program(const std::string &file);
  static Launcher kernel(const std::string &file, std::string_view name);

  /// Whole numbers, so that their sums are exact.
  template <class T> std::vector<T> randoms(std::size_t count, int low, int high) {
    std::vector<T> values(count);
    for (T &value : values) {
      const int drawn = low + static_cast<int>(random() % (high - low + 1));
      value = static_cast<T>(drawn);
    }
    return values;
  }
  template <class Range> Buffer upload(const Range &values) const { return Buffer::from(device, values); }
  template <class T> Buffer zeros(std::size_t count) const { return upload(std::vector<T>(count)); }

  template <class T> static void expectNear(const Buffer &got, const std::vector<double> &want, double tolerance) {
    const std::vector<T> values = got.read<T>();
    EXPECT_THAT(std::vector<double>(values.begin(), values.end()),
                testing::Pointwise(testing::DoubleNear(tolerance), want));
  }

  const Device device = GetParam().first;
  std::mt19937 random{1};

private:
  std::optional<CompileObserver> assembler;
};

} // namespace gridkiln
