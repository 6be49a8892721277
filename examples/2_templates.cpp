// A .cu file with a template, a header that exists only in memory, and a device variable. Run it in this folder.

#include <gridkiln/program.h>

#include <iostream>
#include <numeric>

using namespace gridkiln;

int main() {
  const Device device = Device::best();
  const Source header = {"transform.h", "template <class T> __device__ T transform(T x) { return x * x; }"};
  const Program program(device, {.source = Source::fromFile("reduce.cu"), .cuda = {.headers = {header}}});

  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 1);
  const Buffer total = Buffer::from(device, std::array{0});
  program.kernel("reduce<int, 256>")({.grid = 4, .block = 256}, total, Buffer::from(device, values), 1000);
  std::cout << "sum of squares: " << total.read<int>()[0] << '\n';

  const Buffer sides = Buffer::from(device, std::array{1.5f, 2.f}), square = Buffer::from(device, std::array{0.f});
  program.kernel("reduce<float, 32>")({.block = 32}, square, sides, 2);
  std::cout << "as floats: " << square.read<float>()[0] << '\n';

  // Both instantiations counted in the same variable.
  std::cout << "blocks: " << program.global("blocksRun").read<unsigned>()[0] << '\n';
}

// Prints:
// sum of squares: 333833500
// as floats: 6.25
// blocks: 5
