#include "kernel_test.h"

#include <bit>
#include <complex>
#include <numbers>

namespace gridkiln {
namespace {

using Doubles = std::vector<double>;

TEST_P(KernelTest, Heat) {
  constexpr int nx = 13, ny = 10, nz = 6;
  const Floats in = randoms<float>(nx * ny * nz, 0, 99);
  Floats want(in.size());
  for (int z = 1; z < nz - 1; ++z)
    for (int y = 1; y < ny - 1; ++y)
      for (int x = 1; x < nx - 1; ++x) {
        const int i = (z * ny + y) * nx + x;
        want[i] = in[i];
        for (const int step : {1, -1, nx, -nx, nx * ny, -nx * ny}) want[i] += (in[i + step] - in[i]) / 8;
      }
  const Buffer out = zeros<float>(in.size());
  kernel("grids.cu", "heat3d")({.grid = {2, 3}, .block = {8, 4}}, out, upload(in), nx, ny, nz, 0.125f);
  EXPECT_EQ(out.read<float>(), want);
}

TEST_P(KernelTest, Convolution) {
  constexpr int width = 21, height = 11;
  const Floats in = randoms<float>(width * height, 0, 99), taps = randoms<float>(25, -3, 3);
  Floats want(in.size());
  for (int i = 0; i < width * height; ++i)
    for (int k = 0; k < 25; ++k)
      want[i] += taps[k] * in[std::clamp(i / width + k / 5 - 2, 0, height - 1) * width +
                              std::clamp(i % width + k % 5 - 2, 0, width - 1)];
  const Buffer out = zeros<float>(in.size());
  program("grids.cu").global("taps").write(taps);
  kernel("grids.cu", "convolve")({.grid = {3, 2}, .block = {8, 8}, .sharedBytes = 12 * 12 * 4}, out, upload(in), width,
                                 height);
  EXPECT_EQ(out.read<float>(), want);
}

TEST_P(KernelTest, Life) {
  struct Image {
    void *pixels;
    short width = 11, height = 7;
  };
  const auto cells = randoms<std::uint8_t>(77, 0, 1);
  std::vector<std::uint8_t> want(77);
  for (int i = 0; i < 77; ++i) {
    int alive = 0;
    for (int k = 0; k < 9; ++k) alive += cells[(i / 11 + k / 3 + 6) % 7 * 11 + (i % 11 + k % 3 + 10) % 11];
    want[i] = alive == 3 || (alive == 4 && cells[i]);
  }
  const Buffer now = upload(cells), next = zeros<std::uint8_t>(77);
  kernel("grids.cu", "life")({.grid = {3, 2}, .block = {4, 4}}, Image{next.data()}, Image{now.data()});
  EXPECT_EQ(next.read<std::uint8_t>(), want);
}

TEST_P(KernelTest, Median) {
  const auto rgba = randoms<std::uint8_t>(4 * 12 * 7, 0, 255);
  std::vector<std::uint8_t> want;
  for (int i = 0; i < 50; ++i) {
    Ints window;
    for (int k = 0; k < 9; ++k) {
      const std::uint8_t *p = &rgba[4 * ((i / 10 + k / 3) * 12 + i % 10 + k % 3)];
      window.push_back((77 * p[0] + 150 * p[1] + 29 * p[2]) / 256);
    }
    std::ranges::sort(window);
    want.push_back(window[4]);
  }
  const Buffer out = zeros<std::uint8_t>(50);
  kernel("grids.cu", "medianOfGray")({.grid = 5, .block = 10}, out, upload(rgba), 12);
  EXPECT_EQ(out.read<std::uint8_t>(), want);
}

TEST_P(KernelTest, NBody) {
  constexpr int n = 100;
  const Floats bodies = randoms<float>(4 * n, 1, 20);
  Doubles want(3 * n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      const auto r = [&](int axis) { return double{bodies[4 * j + axis]} - bodies[4 * i + axis]; };
      for (int axis = 0; axis < 3; ++axis)
        want[3 * i + axis] += bodies[4 * j + 3] * r(axis) / std::pow(r(0) * r(0) + r(1) * r(1) + r(2) * r(2) + 1, 1.5);
    }
  const Buffer out = zeros<float>(3 * n);
  kernel("grids.cu", "nbody")({.grid = 2, .block = 64}, out, upload(bodies), n, 1.f);
  expectNear<float>(out, want, 1e-4);
}

TEST_P(KernelTest, RayMarching) {
  Doubles want;
  for (int y = 0; y < 12; ++y)
    for (int x = 0; x < 12; ++x) {
      const double forward = 1 / std::hypot((x + 0.5) / 12 - 0.5, (y + 0.5) / 12 - 0.5, 1.0);
      const double discriminant = 25 * forward * forward - 25 + 1.5 * 1.5;
      want.push_back(discriminant > 0 ? 5 * forward - std::sqrt(discriminant) : 9 / forward);
    }
  const Buffer out = zeros<float>(want.size());
  kernel("grids.cu", "march")({.grid = 12, .block = 12}, out, 12);
  expectNear<float>(out, want, 1e-3);
}

TEST_P(KernelTest, EditDistance) {
  constexpr int length = 50;
  const auto a = randoms<char>(length, 'a', 'd'), b = randoms<char>(length, 'a', 'd');
  int table[length + 1][length + 1];
  for (int i = 0; i <= length; ++i)
    for (int j = 0; j <= length; ++j)
      table[i][j] =
          i * j == 0
              ? i + j
              : std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
  const Buffer out = zeros<int>(1);
  kernel("grids.cu", "editDistance")({.block = 64}, out, upload(a), upload(b), length);
  EXPECT_EQ(out.read<int>()[0], table[length][length]);
}

TEST_P(KernelTest, BlackScholes) {
  const Doubles spots = randoms<double>(70, 50, 150);
  const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
  Doubles want;
  for (const double spot : spots) {
    const double d = (std::log(spot / 100) + 0.05 + 0.045) / 0.3;
    want.push_back(spot * normal(d) - 100 * std::exp(-0.05) * normal(d - 0.3));
  }
  const Buffer out = zeros<double>(70);
  kernel("grids.cu", "europeanCall")({.grid = 2, .block = 16}, out, upload(spots), 100.0, 0.05, 0.3, 70);
  expectNear<double>(out, want, 1e-11);
}

TEST_P(KernelTest, TiledProduct) {
  constexpr int m = 20, n = 35, k = 41;
  const Floats a = randoms<float>(m * k, -9, 9), b = randoms<float>(k * n, -9, 9);
  Floats want(m * n);
  for (int i = 0; i < m * n; ++i)
    for (int p = 0; p < k; ++p) want[i] += a[i / n * k + p] * b[p * n + i % n];
  const Buffer c = zeros<float>(m * n);
  kernel("algebra.cu", "matmul")({.grid = {3, 2}, .block = {4, 4}}, c, upload(a), upload(b), m, n, k);
  EXPECT_EQ(c.read<float>(), want);
}

TEST_P(KernelTest, Transpose) {
  const Doubles in = randoms<double>(40 * 70, 0, 9999);
  Doubles want(in.size());
  for (int i = 0; i < 40 * 70; ++i) want[i % 70 * 40 + i / 70] = in[i];
  const Buffer out = zeros<double>(in.size());
  kernel("algebra.cu", "transpose")({.grid = {3, 2}, .block = {32, 4}}, out, upload(in), 40, 70);
  EXPECT_EQ(out.read<double>(), want);
}

TEST_P(KernelTest, SparseProducts) {
  constexpr int n = 21;
  Ints starts = {0}, rows;
  for (int row = 0; row < n; ++row) {
    rows.insert(rows.end(), row % 5 == 0 ? 0 : random() % 70, row);
    starts.push_back(rows.size());
  }
  const Ints columns = randoms<int>(rows.size(), 0, 99);
  const Floats values = randoms<float>(rows.size(), -9, 9), x = randoms<float>(100, -9, 9);
  Floats want(n);
  for (std::size_t i = 0; i < rows.size(); ++i) want[rows[i]] += values[i] * x[columns[i]];
  const Buffer byRows = zeros<float>(n), byEntries = zeros<float>(n);
  kernel("algebra.cu", "spmvRows")({.grid = 6, .block = 128}, byRows, upload(starts), upload(columns), upload(values),
                                   upload(x), n);
  kernel("algebra.cu", "spmvEntries")({.grid = Dim3(starts[n] / 64 + 1), .block = 64}, byEntries, upload(rows),
                                      upload(columns), upload(values), upload(x), starts[n]);
  EXPECT_EQ(byRows.read<float>(), want);
  EXPECT_EQ(byEntries.read<float>(), want);
}

TEST_P(KernelTest, Softmax) {
  const Floats in = randoms<float>(3 * 75, 95, 105);
  Doubles want(in.size()), sums(3);
  for (int i = 0; i < 3 * 75; ++i) sums[i / 75] += want[i] = std::exp(double{in[i]});
  for (int i = 0; i < 3 * 75; ++i) want[i] /= sums[i / 75];
  const Buffer out = zeros<float>(in.size());
  kernel("algebra.cu", "softmax")({.grid = 3, .block = 32}, out, upload(in), 75);
  expectNear<float>(out, want, 1e-6);
}

TEST_P(KernelTest, LayerNorm) {
  constexpr int columns = 4 * 96;
  const Floats in = randoms<float>(2 * columns, -50, 99);
  Doubles want, means(2), variances(2);
  for (int i = 0; i < 2 * columns; ++i) means[i / columns] += double{in[i]} / columns;
  for (int i = 0; i < 2 * columns; ++i) variances[i / columns] += std::pow(in[i] - means[i / columns], 2) / columns;
  for (int i = 0; i < 2 * columns; ++i)
    want.push_back(2 * (in[i] - means[i / columns]) / std::sqrt(variances[i / columns] + 0.5));
  const Buffer out = zeros<float>(in.size());
  kernel("algebra.cu", "layerNorm")({.grid = 2, .block = 96}, out, upload(in), 2.f, 0.5f);
  expectNear<float>(out, want, 1e-5);
}

/// To nearest, and to even.
double roundToBits(double x, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits);
}

TEST_P(KernelTest, Halves) {
  const Floats x = randoms<float>(80, -5000, 5000), y = randoms<float>(80, -5000, 5000);
  Floats want(80);
  for (int i = 0; i < 80; ++i)
    want[i] = std::max(0.0, roundToBits(1.75 * roundToBits(x[i], 11) + roundToBits(y[i], 11), 11));
  const Buffer out = zeros<float>(80);
  kernel("algebra.cu", "halfAxpyRelu")({.block = 40}, out, upload(x), upload(y), 1.75f);
  EXPECT_EQ(out.read<float>(), want);
}

TEST_P(KernelTest, BfloatGelu) {
  std::vector<std::uint16_t> in(48), want(48);
  for (int i = 0; i < 48; ++i) {
    const float x = float(i - 16) / 8;
    const float y = roundToBits(x / 2 * (1 + std::tanh(0.7978845608 * (x + 0.044715 * x * x * x))), 8);
    in[i] = std::bit_cast<std::uint32_t>(x) >> 16;
    want[i] = std::bit_cast<std::uint32_t>(y) >> 16;
  }
  const Buffer values = upload(in);
  kernel("algebra.cu", "bfloatGelu")({.block = 48}, values);
  EXPECT_EQ(values.read<std::uint16_t>(), want);
}

TEST_P(KernelTest, QuantizedProduct) {
  const auto matrix = randoms<std::int8_t>(40 * 24, -128, 127), x = randoms<std::int8_t>(24, -128, 127);
  std::vector<std::int8_t> want(40);
  for (int row = 0; row < 40; ++row)
    want[row] =
        std::clamp(std::nearbyint(std::inner_product(x.begin(), x.end(), &matrix[row * 24], 0.0) / 256), -128.0, 127.0);
  const Buffer out = zeros<std::int8_t>(40);
  kernel("algebra.cu", "quantizedGemv")({.block = 40}, out, upload(matrix), upload(x), 24, 1.f / 256);
  EXPECT_EQ(out.read<std::int8_t>(), want);
}

TEST_P(KernelTest, Fft) {
  const Floats in = randoms<float>(2 * 128, -9, 9);
  Doubles want;
  for (int k = 0; k < 128; ++k) {
    std::complex<double> sum;
    for (int i = 0; i < 128; ++i)
      sum += std::complex<double>(in[2 * i], in[2 * i + 1]) * std::polar(1.0, -std::numbers::pi * i * k / 64);
    want.insert(want.end(), {sum.real(), sum.imag()});
  }
  const Buffer signal = upload(in);
  kernel("algebra.cu", "fft")({.block = 64, .sharedBytes = 128 * 8}, signal, 7);
  expectNear<float>(signal, want, 1e-3);
}

TEST_P(KernelTest, SmallSystems) {
  const Doubles want = randoms<double>(20 * 4, -9, 9);
  Doubles systems = randoms<double>(20 * 4 * 5, -99, 99);
  for (int row = 0; row < 20 * 4; ++row)
    systems[5 * row + 4] = std::inner_product(&systems[5 * row], &systems[5 * row + 4], &want[row / 4 * 4], 0.0);
  const Buffer out = zeros<double>(want.size());
  kernel("algebra.cu", "solve")({.block = 20}, out, upload(systems));
  expectNear<double>(out, want, 1e-9);
}

} // namespace
} // namespace gridkiln
